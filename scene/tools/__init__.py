"""What makes and changes rigs."""

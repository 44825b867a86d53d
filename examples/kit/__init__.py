"""What the examples share: flat parts, a bench to build on, and a stage to render on."""

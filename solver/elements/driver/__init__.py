"""What steers, drives and brakes a vehicle. Surface: `element`."""

"""What steers, drives and brakes a vehicle. Surface: `element`, `marks` and `plans`.

`plans` works out what a driver means to do, from `lines`, `relief`, `abilities`, `limits` and
`marks`. `pilot` turns that into `wishes`, which `handling` and `stunts` get from a car's `wheels`.
"""

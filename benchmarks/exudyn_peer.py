"""A Mechanism as an Exudyn system. Flat ones use its planar items, with no redundant rows."""

import exudyn
import numpy as np
from exudyn import itemInterface as items  # noqa: N813
from exudyn.rigidBodyUtilities import RigidBodyInertia

from trunnion.solver.spatial.frames import axes_along
from trunnion.solver.spatial.values import GROUND

SETTINGS = ("GeneralizedAlpha", "TrapezoidalIndex2")
exudyn.config.printToConsole = False


class _Planar:
    def __init__(self, mbs, mechanism, start):
        self.mbs = mbs
        self.R = axes_along(mechanism.joints[0].axis)
        self.centres = {GROUND: np.zeros(3)} | {
            each.name: np.array(each.com) for each in mechanism.bodies
        }
        self.bodies = {GROUND: mbs.AddObject(items.ObjectGround())}
        for body in mechanism.bodies:
            velocity = start.velocity(body.name, body.com)[0] @ self.R
            spin = start.angular_velocity(body.name)[0] @ self.R[:, 2]
            place = [*(body.com @ self.R)[:2], 0.0]
            node = mbs.AddNode(
                items.Rigid2D(referenceCoordinates=place, initialVelocities=[*velocity[:2], spin])
            )
            inertia = self.R[:, 2] @ body.inertia @ self.R[:, 2]
            self.bodies[body.name] = mbs.AddObject(
                items.RigidBody2D(physicsMass=body.mass, physicsInertia=inertia, nodeNumber=node)
            )
            if any(mechanism.gravity):
                weight = body.mass * (mechanism.gravity @ self.R)
                mbs.AddLoad(
                    items.Force(markerNumber=self.marker(body.name, body.com), loadVector=weight)
                )
        for joint in mechanism.joints:
            ends = [self.marker(body, joint.point) for body in (joint.a, joint.b)]
            mbs.AddObject(items.RevoluteJoint2D(markerNumbers=ends))
            if effort := joint.coordinate("angle").effort:
                rigid = mbs.AddMarker(items.MarkerBodyRigid(bodyNumber=self.bodies[joint.b]))
                mbs.AddLoad(
                    items.Torque(markerNumber=rigid, loadVector=effort * (joint.axis @ self.R))
                )

    def local(self, body, point):
        return (point - self.centres[body]) @ self.R

    def marker(self, body, point):
        return self.mbs.AddMarker(
            items.MarkerBodyPosition(
                bodyNumber=self.bodies[body], localPosition=self.local(body, point)
            )
        )


class _Spatial(_Planar):
    """For mechanisms that start at rest."""

    def __init__(self, mbs, mechanism, start):
        self.mbs, self.R = mbs, np.eye(3)
        self.centres = {GROUND: np.zeros(3)} | {
            each.name: np.array(each.com) for each in mechanism.bodies
        }
        self.bodies = {GROUND: mbs.CreateGround()}
        for body in mechanism.bodies:
            inertia = RigidBodyInertia(body.mass, np.array(body.inertia))
            self.bodies[body.name] = mbs.CreateRigidBody(
                inertia=inertia, referencePosition=list(body.com), gravity=list(mechanism.gravity)
            )
        for joint in mechanism.joints:
            pair = [self.bodies[joint.a], self.bodies[joint.b]]
            if joint.type == "revolute":
                mbs.CreateRevoluteJoint(
                    bodyNumbers=pair, position=list(joint.point), axis=list(joint.axis)
                )
            elif joint.type == "spherical":
                mbs.CreateSphericalJoint(bodyNumbers=pair, position=list(joint.point))
            else:
                ends = [self.marker(joint.a, joint.point), self.marker(joint.b, joint.point2)]
                length = np.linalg.norm(np.subtract(joint.point, joint.point2))
                mbs.AddObject(items.DistanceConstraint(markerNumbers=ends, distance=length))


def probe_paths(mechanism, times, steps_per_sample, solver, start):
    """Returns the run, ready to time. `start` is a Sample at time zero, for the velocities."""
    container = exudyn.SystemContainer()
    mbs = container.AddSystem()
    first = mechanism.joints[0]
    flat = all(each.type == "revolute" and each.axis == first.axis for each in mechanism.joints)
    system = (_Planar if flat else _Spatial)(mbs, mechanism, start)
    for each in mechanism.springs:
        ends = [system.marker(each.a, each.point_a), system.marker(each.b, each.point_b)]
        law = {
            "stiffness": each.stiffness,
            "damping": each.damping,
            "referenceLength": each.rest_length,
        }
        mbs.AddObject(items.SpringDamper(markerNumbers=ends, **law))
    position = exudyn.OutputVariableType.Position
    sensors = {
        each.name: mbs.AddSensor(
            items.SensorBody(
                bodyNumber=system.bodies[each.body],
                localPosition=system.local(each.body, each.point),
                storeInternal=True,
                outputVariableType=position,
            )
        )
        for each in mechanism.probes
    }
    mbs.Assemble()
    settings = exudyn.SimulationSettings()
    settings.timeIntegration.endTime = mechanism.duration
    settings.timeIntegration.numberOfSteps = steps_per_sample * (len(times) - 1)
    settings.timeIntegration.newton.useModifiedNewton = True
    settings.timeIntegration.generalizedAlpha.spectralRadius = 0.9
    settings.timeIntegration.verboseMode = 0
    settings.solutionSettings.writeSolutionToFile = False
    settings.solutionSettings.sensorsWritePeriod = times[1] - times[0]
    equations = {"revolute": 5, "spherical": 3, "distance": 1}
    if not flat and sum(equations[each.type] for each in mechanism.joints) >= 6 * len(
        mechanism.bodies
    ):
        settings.linearSolverType = exudyn.LinearSolverType.EigenDense
        settings.linearSolverSettings.ignoreSingularJacobian = True
    elif len(mechanism.bodies) > 10:
        settings.linearSolverType = exudyn.LinearSolverType.EigenSparse

    def run(container=container):  # the system lives only as long as its container
        mbs.SolveDynamic(
            settings, solverType=getattr(exudyn.DynamicSolverType, solver), showHints=False
        )
        stored = {name: mbs.GetSensorStoredData(sensor) for name, sensor in sensors.items()}
        return {
            name: np.array([np.interp(times, rows[:, 0], column) for column in rows[:, 1:].T]).T
            @ system.R.T
            for name, rows in stored.items()
        }

    return run

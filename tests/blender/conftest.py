import os
import sys

import bpy
import pytest

import trunnion


@pytest.fixture(scope="session", autouse=True)
def addon(request):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    trunnion.register()
    request.config.pluginmanager.register(LeaveBeforeBlenderDoes())


@pytest.fixture(autouse=True)
def scene(addon):
    """An empty file: 24 fps, frames 1 to 250."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


class LeaveBeforeBlenderDoes:
    """Blender 4 as a module crashes or hangs at exit once a script has registered anything."""

    status = 1

    def pytest_sessionfinish(self, exitstatus):
        self.status = int(exitstatus)

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self):
        if bpy.app.version < (5, 0):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(self.status)

"""Small URDF and mesh files."""

import base64
import json

import numpy as np

TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 2, 3)], dtype=float)


def link(name, mass=None, centre="0 0 0", moments=(0.01, 0.02, 0.025), rpy="0 0 0", inner=""):
    if mass is not None:
        ixx, iyy, izz = moments
        inner += (
            f'<inertial><origin xyz="{centre}" rpy="{rpy}"/><mass value="{mass}"/>'
            f'<inertia ixx="{ixx}" iyy="{iyy}" izz="{izz}" ixy="0" ixz="0" iyz="0"/></inertial>'
        )
    return f'<link name="{name}">{inner}</link>'


def joint(name, kind, parent, child, xyz="0 0 0", rpy="0 0 0", axis=None, inner=""):
    inner += f'<axis xyz="{axis}"/>' if axis else ""
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{xyz}" rpy="{rpy}"/>{inner}</joint>'
    )


def visual(geometry, inner=""):
    return f"<visual><geometry>{geometry}</geometry>{inner}</visual>"


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def urdf(folder, *elements):
    """The elements are on lines 2, 3 and so on."""
    return written(folder / "bot.urdf", "\n".join(['<robot name="Bot">', *elements, "</robot>"]))


def collada(node="", primitive=None, unit=1.0, more=""):
    primitive = primitive or (
        '<triangles material="m"><input semantic="VERTEX" source="#v" offset="0"/>'
        '<input semantic="NORMAL" source="#n" offset="1"/><p>0 0 1 0 2 0</p></triangles>'
    )
    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="{unit}"/><up_axis>Y_UP</up_axis></asset>
<library_effects><effect id="e"><profile_COMMON><technique><phong>
<diffuse><color>0 0.5 1 1</color></diffuse></phong></technique></profile_COMMON></effect>
</library_effects>
<library_materials><material id="blue"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array>0 0 0 1 0 0 0 2 3 1 2 3</float_array>
<technique_common><accessor stride="3"/></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
{primitive}</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="top">{node}{more}<instance_geometry url="#g">
<bind_material><technique_common><instance_material symbol="m" target="#blue"/>
</technique_common></bind_material></instance_geometry></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def triangle_file(suffix):
    """TRIANGLE, as each format has it."""
    rows = [" ".join(map(str, each)) for each in TRIANGLE]
    if suffix == "stl":
        corners = "".join(f"vertex {row}\n" for row in rows)
        return f"solid a\nfacet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\nendsolid a\n"
    if suffix == "obj":
        return "".join(f"v {row}\n" for row in rows) + "f 1 2 3\n"
    if suffix == "dae":
        return collada()
    y_up = (TRIANGLE[:, [0, 2, 1]] * [1, 1, -1] - [5, 0, 0]).astype("<f4")
    data = "data:application/octet-stream;base64," + base64.b64encode(y_up.tobytes()).decode()
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"children": [1], "translation": [5, 0, 0]}, {"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"byteLength": 36, "uri": data}],
        }
    )

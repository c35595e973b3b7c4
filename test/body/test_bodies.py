import io
import os
import pickle

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from contact_perception import InputError
from contact_perception.body.files import load_body
from contact_perception.body.geodesics import geodesic_distances
from contact_perception.body.mesh import ANNY, Body
from contact_perception.body.transfer import nearest_vertices
from contact_perception.pickles import load_data
from smpl_like import model_arrays, stand_in


@given(
    arrays.arrays(
        arrays.floating_dtypes() | arrays.integer_dtypes(), arrays.array_shapes(min_side=0)
    ),
    st.integers(2, 5),
)
def test_pickled_arrays_come_back_equal(array, protocol):
    data = np.array([{np.str_("cup"): [np.int64(3)], "a": array, "t": array.T}])
    (loaded,) = load_data(io.BytesIO(pickle.dumps(data, protocol)))
    np.testing.assert_equal(loaded, data[0])


def test_a_pickle_that_would_run_code_is_refused(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "smpl.pkl").write_bytes(pickle.dumps({"v_template": Trap()}))
    with pytest.raises(InputError, match="mkdir, which is not plain data"):
        load_body("smpl", str(tmp_path / "smpl.pkl"))
    assert not (tmp_path / "ran").exists()


def test_results_land_on_the_same_spot_of_another_body_and_back(smpl_file):
    anny, smpl, (known, kept) = load_body("anny"), load_body("smpl", str(smpl_file)), stand_in()
    assert (smpl.parts == known.parts).mean() > 0.97
    spots = np.load(ANNY)["t_pose"]
    there = np.linalg.norm(spots[nearest_vertices(anny, smpl)] - spots[kept], axis=1)
    back = np.linalg.norm(spots[kept[nearest_vertices(smpl, anny)]] - spots, axis=1)
    assert max(there.mean(), back.mean()) < 0.015
    assert max(np.quantile(there, 0.99), np.quantile(back, 0.99)) < 0.05


def test_smplx_loads_from_its_npz_without_the_pickles_in_it(tmp_path):
    np.savez(tmp_path / "x.npz", **model_arrays(10475), joint2num=np.array({"pelvis": 0}))
    body = load_body("smplx", str(tmp_path / "x.npz"))
    assert (body.parts == stand_in(10475)[0].parts).mean() > 0.97


@pytest.mark.parametrize("name", ["y_up.obj", "z_up_in_cm.ply"])
def test_a_mere_mesh_serves_as_well(tmp_path, name):
    known, _ = stand_in()
    points = model_arrays()["v_template"] if name == "y_up.obj" else 100 * known.vertices
    trimesh.Trimesh(points, known.faces, process=False).export(tmp_path / name)
    body = load_body("smpl", str(tmp_path / name))
    assert (body.parts == known.parts).mean() > 0.97
    assert np.ptp(body.vertices[:, 2]) == pytest.approx(np.ptp(known.vertices[:, 2]), rel=0.01)


def test_the_wrong_file_is_told_apart(tmp_path, smpl_file):
    known, kept = stand_in()
    np.savez(tmp_path / "posed.npz", v_template=Body.load(ANNY).vertices[kept], f=known.faces)
    (tmp_path / "cut.pkl").write_bytes(smpl_file.read_bytes()[:9999])
    for name, file, cause in [
        ("smpl", "", "smpl.is.tue.mpg.de"),
        ("smpl", tmp_path / "absent.pkl", "absent.pkl.*Register"),
        ("smpl", tmp_path / "cut.pkl", "cannot read.*cut.pkl"),
        ("smpl", tmp_path / "posed.npz", "T-pose"),
        ("smplx", smpl_file, "6,890 vertices, but smplx has 10,475"),
        ("mano", "", "unknown body"),
    ]:
        with pytest.raises(InputError, match=cause):
            load_body(name, str(file))


def test_geodesics_on_a_sphere_are_its_arcs(tmp_path, monkeypatch):
    monkeypatch.setenv("CONTACT_PERCEPTION_CACHE", str(tmp_path))
    ball, eye = trimesh.creation.icosphere(3), trimesh.creation.icosphere(0, radius=0.1)
    both = trimesh.util.concatenate([ball, eye])
    body = Body("ball", both.vertices, both.faces, np.ones(len(both.vertices), np.uint8))
    distances, count = geodesic_distances(body), len(ball.vertices)
    arcs = np.arccos((ball.vertices @ ball.vertices.T).clip(-1, 1))
    np.testing.assert_allclose(distances[:count, :count], arcs, rtol=0.05, atol=1e-3)
    assert np.isfinite(distances).all()
    assert geodesic_distances(body).filename == distances.filename

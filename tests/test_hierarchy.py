import numpy
import pytest

from spacy_idrr import IdrrError
from spacy_idrr.hierarchy import Hierarchy

PATHS = [
    {"class": "A", "connective": "so"},
    {"class": "A", "type": "A.x", "connective": "so"},
    {"class": "B", "type": "B.y", "connective": "so"},
    {"class": "B", "type": "B.y", "connective": "but"},
    {"class": "C"},
]


def test_levels_and_paths_come_from_the_data():
    hierarchy = Hierarchy.from_paths(PATHS)
    assert hierarchy.labels == {"class": ("A", "B", "C"), "type": ("A.x", "B.y"), "connective": ("but", "so")}
    assert hierarchy.sense_levels == ("class", "type")
    assert len(hierarchy.paths) == 4
    assert PATHS[0] not in hierarchy.paths
    assert Hierarchy.from_dict(hierarchy.to_dict()) == hierarchy


def test_a_level_that_the_data_lacks_is_left_out(caplog):
    assert Hierarchy.from_paths(PATHS, levels=["class", "subtype"]).levels == ("class",)
    assert "the training data has only ['class']" in caplog.text


def test_a_prediction_never_skips_a_level_that_it_could_have():
    assert Hierarchy.from_paths([*PATHS, {"class": "A", "connective": "but"}]) == Hierarchy.from_paths(PATHS)


def test_adjacency_is_many_to_many():
    names = ["A", "B", "C", "A.x", "B.y", "but", "so"]
    expected = numpy.eye(7)
    for parent, child in [("A", "A.x"), ("B", "B.y"), ("A.x", "so"), ("B.y", "so"), ("B.y", "but")]:
        expected[names.index(parent), names.index(child)] = expected[
            names.index(child), names.index(parent)
        ] = 1
    assert (Hierarchy.from_paths(PATHS).adjacency() == expected).all()


def test_each_level_is_chosen_under_the_one_above():
    hierarchy = Hierarchy.from_paths(PATHS)
    scores = [[[0.5, 0.4, 0.1], [0.05, 0.05, 0.9]], [[0.1, 0.9], [0.5, 0.5]], [[0.8, 0.2], [0.5, 0.5]]]
    best = hierarchy.best_paths([numpy.log(level) for level in scores])
    assert [hierarchy.decode(row) for row in best] == [
        {"class": "A", "type": "A.x", "connective": "so"},
        {"class": "C"},
    ]


def test_a_sense_loses_nothing_by_having_many_connectives():
    hierarchy = Hierarchy.from_paths(
        {"class": "A", "type": type, "connective": connective}
        for type, connective in [("A.x", "as"), ("A.x", "so"), ("A.y", "yet")]
    )
    [best] = hierarchy.best_paths([numpy.log([level]) for level in ([1], [0.55, 0.45], [0.25, 0.3, 0.45])])
    assert hierarchy.decode(best) == {"class": "A", "type": "A.x", "connective": "so"}


def test_a_leading_level_chooses_first():
    types = [{"class": name[0], "type": name} for name in ("A.x", "A.y", "B.z")]
    hierarchy = Hierarchy.from_paths([*types, {"class": "A"}, {"class": "C"}])
    scores = [
        numpy.log([[0.5, 0.4, 0.1], [0.2, 0.1, 0.7]]),
        numpy.log([[0.35, 0.25, 0.4], [0.5, 0.3, 0.2]]),
    ]
    chosen = {
        lead: [tuple(hierarchy.decode(row).values()) for row in hierarchy.best_paths(scores, lead=lead)]
        for lead in (None, "class", "type")
    }
    assert chosen[None] == chosen["class"] == [("A", "A.x"), ("C",)]
    assert chosen["type"] == [("B", "B.z"), ("C",)]


def test_dotted_names_give_the_paths_without_data():
    hierarchy = Hierarchy.from_dict({"top": ["A", "AB"], "fine": ["A.x", "AB.y"], "connective": ["so"]})
    assert [tuple(path.values()) for path in hierarchy.paths] == [("A", "A.x", "so"), ("AB", "AB.y", "so")]


def test_one_versus_all():
    hierarchy = Hierarchy.from_paths(PATHS).one_versus_all("B.y")
    assert hierarchy.labels == {"type": ("B.y", "Other")}
    assert [hierarchy.encode(path) for path in PATHS] == [[-1], [1], [0], [0], [-1]]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Hierarchy.from_paths(PATHS, levels=["kind"]), "no level 'kind'"),
        (lambda: Hierarchy.from_paths(PATHS, sense_levels=["sense"]), "no level 'sense'"),
        (lambda: Hierarchy.from_paths(PATHS).one_versus_all("Z"), "not a label"),
        (lambda: Hierarchy.from_paths([{"a": "1", "b": "2"}, {"b": "2", "a": "1"}]), "different orders"),
        (lambda: Hierarchy.from_dict({"class": "AB"}), "list of labels"),
        (lambda: Hierarchy.from_dict({"class": ["A", "A"]}), "each given once"),
    ],
)
def test_faults(build, message):
    with pytest.raises(IdrrError, match=message):
        build()

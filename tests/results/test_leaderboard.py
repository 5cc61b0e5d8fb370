import csv
import io
import shutil
from itertools import product
from pathlib import Path

import pytest
from made_runs import part, random_trial, run_of, trial_of

from gaitbench import registry
from gaitbench.cards import Card
from gaitbench.results import store


def keep(method, skill=2.0, params=None, *, seed=0, folder="leaderboards", **changes):
    run = run_of([random_trial(skill, seed=seed)], method, params, **changes)
    return store.save(run, Path(folder))


def places(text):
    """The place and name in each line of each ranking."""
    lines = [line.split() for line in text.splitlines()]
    return [tuple(line[:2]) for line in lines if line[-1:] == ["s"] and line[0][0].isdigit()]


def test_ranks_and_marks_those_level_with_the_best(cli):
    for name, skill, seed in [("poor", 0.5, 1), ("best", 3.1, 2), ("close", 2.8, 2)]:
        keep(name, skill, seed=seed)
    text = cli("leaderboard").stdout
    assert places(text) == [("1*", "best"), ("2*", "close"), ("3", "poor")]
    assert places(cli("leaderboard", "--metric", "eer", "--top", "1").stdout) == [("1", "best")]
    assert places(cli("leaderboard", "--method", "poor").stdout) == [("1", "poor")]


@pytest.mark.parametrize(
    "change",
    [
        {"data_fingerprint": "other"},
        {"plan_fingerprint": "other"},
        {"degradation": {"noise": 1.0}},
        {"nonstandard": ("Some are missing.",)},
        {"simulated": False},
    ],
)
def test_unlike_runs_are_never_ranked_together(cli, change):
    keep("a")
    keep("b", 3, **change)
    assert sorted(places(cli("leaderboard").stdout)) == [("1", "a"), ("1", "b")]
    assert "same data" in cli("compare", "a", "b").stderr


def test_repeats_and_copies_show_once_but_an_edit_that_matters_shows_too(cli):
    keep("m", source="aaaaaaaa")
    keep("m", source="aaaaaaaa", minute=1)
    keep("m", source="bbbbbbbb", minute=2, folder="theirs")
    shutil.copytree("theirs", "leaderboards/theirs")
    shutil.copytree("theirs", "leaderboards", dirs_exist_ok=True)
    assert places(cli("leaderboard").stdout) == [("1", "m")]
    keep("m", 4, source="cccccccc", minute=3)
    text = cli("leaderboard").stdout
    assert text.index("m @cccccc") < text.index("m @bbbbbb")
    assert cli("compare", "m @cccccc", "m @bbbbbb", "-f", "json").json[0]["better"] == "m @cccccc"


def test_runs_of_one_source_that_score_differently_never_hide_each_other(cli):
    keep("m", 1)
    keep("m", 4, minute=1, gaitbench=part("gaitbench", source="other toolbox"))
    lines = [line for line in cli("leaderboard").stdout.splitlines() if "m @" in line]
    better, worse = (" ".join(line.split()[1:3]) for line in lines)
    assert cli("compare", worse, better, "-f", "json").json[0]["better"] == better


def test_breakdown_by_two_attributes(cli):
    trial = trial_of([[0, 1], [1, 0], [1, 0]], [0, 0, 1], [0, 1], views=["90", "180", "90"])
    store.save(run_of([trial]), Path("leaderboards"))
    found = cli("leaderboard", "--by", "view", "--by", "subject", "--format", "json").json
    assert [(row["labels"]["view"], row["rank1"]) for row in found] == [
        ("90", 1),
        ("90", 1),
        ("180", 0),
    ]
    assert len({row["labels"]["subject"] for row in found}) == 2
    assert "given twice" in cli("leaderboard", "--metric", "map", "--metric", "eer").stderr


def test_breakdown_by_an_attribute(cli):
    trial = trial_of([[0, 1], [1, 0], [0, 1]], [0, 0, 0], [0, 1], views=["90", "90", "180"])
    store.save(run_of([trial]), Path("leaderboards"))
    found = cli("leaderboard", "--by", "view", "--format", "json").json
    figures = [(row["labels"], row["probes"], row["rank1"]) for row in found]
    assert figures == [({"view": "90"}, 2, 0.5), ({"view": "180"}, 1, 1)]
    assert ["90", "m", "2", "50.0"] in [
        line.split()[:4] for line in cli("leaderboard", "--by", "view").stdout.splitlines()
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--method", "hosdv"), "Did you mean 'hosvd'?"),
        (("--method", "hosvd poses=9"), "Did you mean 'hosvd poses=8'?"),
        (("--dataset", "walk"), "Did you mean 'walks'?"),
        (("--protocol", "spilt"), "Did you mean 'split'?"),
        (("--metric", "rank-1"), "Did you mean 'rank1'?"),
        (("--metric", "view_accuracy"), "None of these runs"),
        (("--by", "veiw"), "Did you mean 'view'?"),
        (("--leaderboards", "nowhere"), "no results in nowhere"),
    ],
)
def test_mistakes_are_explained(cli, arguments, message):
    keep("hosvd", params={"poses": 8})
    result = cli("leaderboard", *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_many_boards_are_summed_up_on_a_screen(cli):
    names = ["alignment3d", "gei", "gei-lda", "gfd", "hosvd", "hullmatch", "usf-baseline"]
    for board in range(6):
        for skill, name in enumerate(names[: 7 - board]):
            keep(name, skill * 0.6, protocol=part(f"straight-curved-{board}"))
    lines = cli("leaderboard").stdout.splitlines()
    assert len(lines) < 20
    assert max(map(len, lines)) <= 80
    table = {line.split()[0]: line.split()[1:] for line in lines if line}
    assert table["protocol"] == names
    for row in cli("leaderboard", "-f", "json").json:
        cell = table[row["protocol"]][names.index(row["method"])]
        assert float(cell.lstrip("*")) == pytest.approx(100 * row["rank1"], abs=0.05)
    assert [cell[0] == "*" for cell in table["straight-curved-3"][::3]] == [False, True, False]
    assert len(places(cli("leaderboard", "-p", "straight-curved-1").stdout)) == 6
    assert len(places(cli("leaderboard", "--all").stdout)) == 27


def test_a_summary_keeps_the_winner_and_counts_what_it_omits(cli):
    for board in range(5):
        keep("common", 1, data_fingerprint=str(board))
    for number in range(10):
        keep(f"m{number}", 9 if number == 9 else 1, data_fingerprint="0")
    text = cli("leaderboard").stdout
    assert all(part in text for part in ("m9", "common", "3 more runs not shown"))
    board = text.split("split, board ")[1].split()[0]
    assert "95% CI" in cli("leaderboard", "--board", board).stdout


@pytest.mark.parametrize("arguments", [(), ("--by", "view"), ("--by", "t")])
def test_every_json_row_has_every_promised_figure(cli, arguments):
    trials = [random_trial(2, {"t": "a"}), random_trial(1, {"t": "b"}, people=9)]
    store.save(run_of(trials), Path("leaderboards"))
    found = cli("leaderboard", *arguments, "-f", "json").json
    for row in found:
        assert (row["method"], row["params"], row["dataset"]) == ("m", {}, "walks")
        assert 0 < row["rank1_low"] < row["rank1"] < row["rank1_high"] < 1
        assert row["rank1"] < min(row["rank5"], row["map"])
        assert 0 < row["eer"] < 0.5
        sizes = [row["probes"], row["gallery"], row["score_seconds"]]
        own = {"t a": [60, 20, 0.5], "t b": [27, 9, 0.5]}.get(row["trial"], [87, 20, 1])
        assert sizes == pytest.approx(own)


def test_published_figures_stand_apart(cli, monkeypatch):
    about = {"title": "t", "source": "s", "terms": "t"}
    figure = {"method": "theirs", "protocol": "split", "rank1": 0.987, "source": "A paper"}
    cards = {"walks": Card(**about, modelled_on="real"), "real": Card(**about, published=[figure])}
    monkeypatch.setattr(registry, "cards", lambda: cards)
    keep("ours")
    measured, quoted = cli("leaderboard").stdout.split("Quoted, not measured: split on real")
    assert (places(measured), places(quoted)) == ([("1", "ours")], [])
    assert all(text in quoted for text in ("98.7", "A paper", "not comparable"))
    assert {row["method"] for row in cli("leaderboard", "-f", "json").json} == {"ours"}
    [row] = cli("leaderboard", "--quoted", "-d", "walks", "-f", "json").json
    assert (row["quoted"], row["dataset"], row["rank1"]) == (True, "real", 0.987)


def test_every_cards_published_figures_can_be_shown(cli):
    text = cli("leaderboard", "--quoted").stdout
    assert max(map(len, text.splitlines())) <= 80
    published = [figure for card in registry.cards().values() for figure in card.published]
    assert published
    for figure in published:
        assert f"{100 * figure.rank1:.1f}".removesuffix(".0") in text


def test_names_stay_text(cli):
    name = "=1+1|[red]<b>_%\\x{\x1b[2J"
    keep(name, notes=(name,), protocol=part("[/bold]"))
    out = {f: cli("leaderboard", "-f", f).stdout for f in ("table", "csv", "markdown", "latex")}
    assert "=1+1|[red]<b>_%\\x{ [2J" in out["table"]
    assert "[/bold]" in out["table"]
    assert next(csv.DictReader(io.StringIO(out["csv"])))["method"] == f"'{name}"
    assert r"=1+1\|\[red\]&lt;b&gt;\_%\\x{ \[2J" in out["markdown"]
    latex = r"=1+1\textbar{}{[}red{]}\textless{}b\textgreater{}\_\%\textbackslash{}x\{ {[}2J"
    assert latex in out["latex"]
    assert cli("leaderboard", "-f", "json").json[0]["method"] == name


def test_a_robustness_sweep_is_one_table_with_the_mildest_first(cli):
    for length, skill in ((0.25, 0), (None, 9), (0.5, 2)):
        keep("m", skill, degradation={"length": length} if length else {})
    text = cli("leaderboard").stdout
    header, _, figures = (line.split() for line in text.splitlines()[-3:])
    assert header == ["method", "1", "0.5", "0.25"]
    assert float(figures[1]) > float(figures[2]) > float(figures[3])
    assert (len(places(text)), len(places(cli("leaderboard", "--all").stdout))) == (1, 3)


def test_several_matrices_are_summed_up_by_their_means_off_the_diagonal(cli):
    def trial(condition, enrolled, probed):
        hit = enrolled == probed or (condition, probed) != ("coat", "1")
        labels = {"condition": condition, "gallery view": enrolled, "probe view": probed}
        return trial_of(
            [[0, 1] if hit else [1, 0]], [0], [0, 1], labels, in_overall=enrolled != probed
        )

    trials = [trial(*each) for each in product(("bag", "coat"), "12", "12")]
    store.save(run_of(trials), Path("leaderboards"))
    words = cli("leaderboard").stdout.partition("rank-1 by condition")[2].split()
    assert (words[:3], words[4:7]) == (["method", "bag", "coat"], ["m", "100", "50.0"])

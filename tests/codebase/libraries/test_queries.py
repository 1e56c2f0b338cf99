import pytest

from hybridflow.agents.core import approaches

SEQUELIZE = {"package.json": '{"dependencies": {"sequelize": "6"}}'}


def ways(make_repo, topic, files):
    codebase = make_repo(files, git=False).codebase()
    found = approaches.tally(codebase, approaches.TOPIC_NAMED[topic], codebase.paths("source"))
    return {way: [reference.use.line for reference in uses] for way, uses in found.items()}


def test_conventions_count_a_chain_once_and_by_its_orm(make_repo):
    code = """
        package a
        import "gorm.io/gorm"
        func f(h *gorm.DB) {
            h.Preload("Books").
                Find(&all)
            h.Save(&one)
            h.Where("a")
            h.Raw("SELECT a FROM b").Scan(&all)
        }
    """
    assert ways(make_repo, approaches.DATA_ACCESS, {"a.go": code}) == {"GORM": [5, 6], approaches.BOUND_SQL: [8]}
    assert ways(make_repo, approaches.RELATED_ROWS, {"a.go": code}) == {approaches.BATCHED: [4]}


@pytest.mark.parametrize(("manifest", "expected"), [(SEQUELIZE, {"Sequelize": [1]}), ({}, {})])
def test_a_common_spelling_counts_only_where_the_library_is_used(make_repo, manifest, expected):
    code = "models.Book.create(row);\nclass Mail { static create() {} }\nMail.create();\n"
    assert ways(make_repo, approaches.DATA_ACCESS, manifest | {"a.js": code}) == expected


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('[data.fixes]\ninclude = "with(<relaton>)"', "Did you mean 'relation'?"),
        ("[[data.queries]]\nreads = 3", "data.queries[1].reads: this should be a text of names"),
        ('[[performance.blocking]]\nin_handler = "shure"', "Did you mean 'sure'?"),
        ('[performance]\nloads = { writen = "a" }', "Did you mean 'written'?"),
    ],
)
def test_a_wrong_entry_is_named(make_repo, cli, table, said):
    repo = make_repo({".hybridflow/libraries/ours.toml": f'language = "go"\n{table}\n'})
    result = cli("audit", "--no-engine", "--repo", repo)
    assert (result.status, said in result.err) == (2, True), result.err

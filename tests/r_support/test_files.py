"""The files that an R script uses, through connections or from C."""

import sqlite3
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from support.r_tracing import cells, traced

WRITERS = {
    "base.csv": "write.csv(d, {})",
    "readr.csv": "d |> readr::write_csv({})",
    "fast.csv": "data.table::fwrite(d, {})",
    "sheet.xlsx": "writexl::write_xlsx(d, {})",
    "one.rds": "saveRDS(d, {})",
    "all.RData": "save(d, file = {})",
    "mapped.csv": "invisible(Map(readr::write_tsv, list(d), {}))",
    "lines.txt": "link <- file({}); writeLines('x', link); close(link)",
    "copied.csv": "file.copy('in.csv', {}, overwrite = TRUE)",
    "drawn.pdf": "pdf({}); dev.off()",
}
REMOVED = ["gone.txt", "old/inner.txt"]
SCRIPT = "\n".join(
    [
        "d <- data.table::fread('in.csv')",
        *(code.format(repr(name)) for name, code in WRITERS.items()),
        "back <- readr::read_csv('readr.csv')",
        "sheet <- readxl::read_excel('sheet.xlsx')",
        "rm(d); load('all.RData')",
        "dir.create('made'); write.csv(d, 'made/new.csv'); file.remove('gone.txt')",
        "unlink('ol*', recursive = TRUE); pairs(cars)",
    ]
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (folder := tmp_path / "work").mkdir()
    (folder / "in.csv").write_text("x\n1\n")
    (folder / "old").mkdir()
    for name in (*WRITERS, *REMOVED):
        (folder / name).write_text("old")
    return folder


def test_the_old_version_of_every_overwritten_file_is_kept(folder):
    run = traced(folder, SCRIPT)
    assert run.end.failure is None
    kept = {
        file.path: Path(file.old_version).read_text() for file in run.end.files if file.old_version
    }
    assert kept == dict.fromkeys([*WRITERS, *REMOVED], "old")
    assert [file.path for file in run.end.files if file.use == "read"] == ["in.csv"]
    saves = [step.files for step in run.steps if not step.outputs]
    assert saves == [((name, "write"),) for name in [*list(WRITERS)[:7], "made/new.csv"]]
    loads = [step.files for step in run.steps if not step.inputs]
    assert loads == [
        ((name, "read"),) for name in ("in.csv", "readr.csv", "sheet.xlsx", "all.RData")
    ]


def test_a_sandbox_takes_every_write_and_gives_it_back(folder, tmp_path):
    before = {path.name: path.read_text() for path in folder.rglob("*.*")}
    (sandbox := tmp_path / "sandbox").mkdir()
    run = traced(folder, SCRIPT, sandbox=sandbox)
    assert run.end.failure is None
    (folder / "script.R").unlink()
    assert {path.name: path.read_text() for path in folder.rglob("*.*")} == before
    assert not (folder / "made").exists()
    assert {path.name for path in sandbox.rglob("*") if path.is_file()} >= {*WRITERS, "new.csv"}
    assert cells(run.on("back <-")[0].outputs[0]) == cells(run.on("sheet <-")[0].outputs[0])


def test_no_file_is_overwritten_if_its_old_version_cannot_be_kept(folder, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    run = traced(folder, "write.csv(data.frame(x = 1), 'base.csv')")
    assert "could not keep the old version" in run.end.failure.message
    assert (folder / "base.csv").read_text() == "old"


LOOKING = """
look <- function() print(list(
  list.files(recursive = TRUE, pattern = "new|inner|gone|base"), dir("made/", full.names = TRUE),
  list.dirs(), Sys.glob(c("made/*/*", "go*")), dir.exists(c("made/deep", "old")),
  file.exists("gone.txt", "made/deep/new.csv", "moved"), file.size("base.csv")
))
look()
print(c(dir.create("no/parent", FALSE), dir.create("made/deep", recursive = TRUE)))
print(dir.create("made", FALSE))
write.csv(cars, "made/deep/new.csv"); file.create("base.csv"); file.rename("gone.txt", "moved")
file.copy("old", "made", recursive = TRUE)
look()
unlink("old", recursive = TRUE); file.remove("moved")
print(inherits(suppressWarnings(try(readLines("gone.txt"), TRUE)), "try-error"))
print(inherits(suppressWarnings(try(writeLines("", "no/parent"), TRUE)), "try-error"))
before <- setwd("made/deep"); print(c(getwd(), normalizePath("new.csv")))
write.csv(read.csv("../../in.csv"), "../new.csv"); setwd(before)
look()
"""


def test_a_script_in_a_sandbox_sees_the_files_as_it_would_have_left_them(folder, tmp_path):
    before = sorted(folder.rglob("*"))
    (sandbox := tmp_path / "sandbox").mkdir()
    run = traced(folder, LOOKING, sandbox=sandbox)
    assert run.end.failure is None
    assert sorted(folder.rglob("*")) == sorted([*before, folder / "script.R"])
    assert run.stdout == subprocess.check_output(["Rscript", "script.R"], cwd=folder, text=True)


def test_a_copy_of_a_whole_folder_keeps_what_it_overwrites(folder):
    (folder / "from" / "old").mkdir(parents=True)
    (folder / "from" / "old" / "inner.txt").write_text("new")
    (kept,) = traced(folder, "file.copy('from/old', '.', recursive = TRUE)").end.files
    assert (kept.path, Path(kept.old_version).read_text()) == ("old/inner.txt", "old")


AT_RISK = {
    "deleted": "fs::file_delete('deleted')",
    "tree/deep/file": "unloadNamespace('fs'); fs::dir_delete('tree')",
    "copied": "fs::file_copy('in.csv', 'copied', overwrite = TRUE)",
    "into/in.csv": "library(fs); 'in.csv' |> file_copy('into', overwrite = TRUE)",
    "onto/inner.txt": "writeLines('new', 'old/inner.txt'); dir_copy('old', 'onto', TRUE)",
    "old/inner.txt": "",
    "moved": "file_move('moved', 'replaced')",
    "replaced": "",
    "renamed": "file.rename('renamed', 'elsewhere')",
    "table.parquet": "nanoparquet::write_parquet(cars, 'table.parquet')",
    "archive.tar": "tar('archive.tar', 'in.csv', tar = 'tar')",
    "unpacked/in.csv": "untar('archive.tar', exdir = 'unpacked')",
    "unzipped/in.csv": "unzip('archive.zip', exdir = 'unzipped', junkpaths = TRUE)",
    "said.txt": "system2('echo', 'new', stdout = 'said.txt')",
    "page002.pdf": "pdf('page%03d.pdf', onefile = FALSE); plot(1); plot(2); dev.off()",
    "Rplots.pdf": "plot(1)",
}


def test_other_ways_to_lose_a_file(folder):
    for name in (*AT_RISK, "into/bystander", "unpacked/bystander"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    with zipfile.ZipFile(folder / "archive.zip", "w") as archive:
        archive.writestr("inside/in.csv", "new")
    end = traced(folder, "\n".join(AT_RISK.values())).end
    assert (end.failure, end.unexamined) == (None, ())
    kept = {file.path: Path(file.old_version).read_text() for file in end.files if file.old_version}
    assert kept == {name: name for name in AT_RISK}


def test_a_package_that_the_profile_has_attached_is_watched_too(folder):
    (folder / ".Rprofile").write_text("library(fs)\n")
    (file,) = traced(folder, "file_delete('gone.txt')").end.files
    assert Path(file.old_version).read_text() == "old"


def test_a_database_is_copied_only_when_it_is_about_to_change(folder):
    for name in ("main.db", "other.db"):
        with closing(sqlite3.connect(folder / name)) as database:
            database.executescript("CREATE TABLE t (x); INSERT INTO t VALUES ('old')")
    before = {name: (folder / name).read_bytes() for name in ("main.db", "other.db")}
    run = traced(
        folder,
        """
        library(DBI); link <- dbConnect(RSQLite::SQLite(), "main.db")
        d <- dbReadTable(link, "t"); e <- dbGetQuery(link, "select 'delete; it' as x -- update")
        cat(dir.exists(Sys.getenv("XDG_CACHE_HOME")))
        gone <- dbGetQuery(link, "WITH one AS (SELECT 1) DELETE FROM t RETURNING x")
        invisible(dbExecute(link, "ATTACH DATABASE 'other.db' AS other"))
        invisible(dbExecute(link, "DROP TABLE other.t")); dbDisconnect(link)
        """,
    )
    assert (run.stdout, run.end.failure, run.end.unexamined) == ("FALSE", None, ())
    files = run.end.files
    assert {f.path: Path(f.old_version).read_bytes() for f in files if f.old_version} == before

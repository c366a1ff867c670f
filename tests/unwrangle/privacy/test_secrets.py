"""By default a secret is named and not printed, and harmless settings are left alone."""

import textwrap
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest

from unwrangle import Report, annotate, compare, explain, follow, port, unchain
from unwrangle.privacy.secrets import Secrets

SETTINGS = {
    "DB_PASSWORD": "Zq7 p@ss/w\\rd+and-much-more-of-it",
    "DATABASE_URL": "postgresql://ann:zqinurl@db.example/sales",
    "WAREHOUSE": "zq81hd72kfa9",
    "DOOR_PIN": "57319",
    "REGION": "north",
    "YEAR": "2021",
    "POSTGRES_PASSWORD": "rows",
}
PYTHON = """
    import base64, configparser, getpass, os
    from urllib.parse import quote_plus
    import pandas as pd
    os.environ.update(line.strip().split("=") for line in open(".env"))
    getpass.getpass = lambda: "depytqz"[::-1]
    settings = configparser.ConfigParser()
    settings.read("db.ini")
    word, typed, odd = os.environ["DB_PASSWORD"], getpass.getpass(), os.getenv("WAREHOUSE")
    link = f"mysql://ann:{quote_plus(word)}@host/db"
    coded = base64.b64encode(word.encode()).decode()
    turned = "".join(reversed("".join(reversed(word[:3] + "tail"))))
    code, place, year = int(os.environ["DOOR_PIN"]), os.environ["REGION"], int(os.environ["YEAR"])
    d = pd.read_csv("in.csv")
    e = d[(d.shop != word) & (d.shop != link)]
    e = e[(e.shop != word.upper()) & (e.shop != typed)]
    e = e[~e.shop.isin([odd, coded, turned]) & (e.year != code)]
    e = e[e.shop != coded].query(f"shop != '{os.environ['LATE_TOKEN']}'")
    e = e[(e.shop == place) & (e.year >= year)]
    e = e.assign(source=os.environ["DATABASE_URL"], part=word[:20], how="ftp://bob:zqwritten@host")
    e.to_csv(f"{os.environ['LATE_TOKEN']}.csv")
"""
FAILURE = "raise OSError(f\"{link} refused {word!r} and {settings['db']['password']}\")"
R = """
    suppressMessages(library(dplyr))
    word <- Sys.getenv("DB_PASSWORD"); late <- Sys.getenv("LATE_TOKEN")
    link <- paste0("mysql://ann:", URLencode(word, reserved = TRUE), "@host/db")
    place <- Sys.getenv("REGION"); since <- as.integer(Sys.getenv("YEAR"))
    d <- read.csv("in.csv") %>% filter(shop != word, shop != link, shop != late)
    e <- d %>% filter(shop == place, year >= since) %>% mutate(source = Sys.getenv("LATE_TOKEN"))
    write.csv(e, "out.csv", row.names = FALSE)
"""
R_FAILURE = """settings <- list(db = as.list(read.dcf("db.dcf")[1, ]))
stop(link, " refused ", settings$db$password)"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in SETTINGS.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("R_ENVIRON_USER", raising=False)
    Path("in.csv").write_text("id,shop,year\n1,north,2020\n2,north,2022\n3,south,2023\n")
    for name in (".env", ".Renviron"):
        Path(name).write_text("LATE_TOKEN=zqlate\n")
    Path("db.ini").write_text("[db]\npassword = zqconfig\n")
    Path("db.dcf").write_text("user: ann\npassword: zqconfig\n")


def script(name, code, ending=""):
    Path(name).write_text(textwrap.dedent(code) + ending + "\n")
    return name


def assert_no_secret(text):
    for mark in ("zq", "wne3", "57319", "much-more"):  # the second is in base 64
        place = text.lower().find(mark)
        assert place < 0, text[max(place - 200, 0) : place + 100]


@pytest.mark.parametrize("parts", [("a.py", PYTHON, FAILURE), ("a.R", R, R_FAILURE)])
def test_every_format_names_secrets_and_shows_harmless_settings(parts):
    page = Report("html")
    told = explain(script(*parts), watchers=[page], rows=True, as_pandas=True)
    forms = [Report(form, width=200).write(told) for form in ("text", "markdown", "json")]
    assert_no_secret("".join([page.write(told), *forms, repr(told)]))
    assert "shop ≠ <DB_PASSWORD>" in forms[0]
    assert 'Keep rows where shop = "north" and year ≥ 2021' in forms[0]
    assert "mysql://ann:<DB_PASSWORD>@host/db refused" in told.error.message


def test_follow_compare_and_annotate_print_none():
    first, second = (
        script("a.py", PYTHON),
        script("b.py", PYTHON, "e['source'] = word\nprint(link)"),
    )
    assert_no_secret(repr(follow(first, {"id": 2})))
    assert_no_secret(repr(compare(first, second)))
    assert_no_secret(annotate(first).text.replace("zqwritten", "", 1))


def test_a_port_reads_the_environment_and_holds_no_secret(monkeypatch):
    monkeypatch.setenv("LATE_TOKEN", "zqlate")
    ported = port(script("a.R", R))
    assert "DB_PASSWORD" in ported.code
    assert_no_secret(repr(ported))


@pytest.mark.parametrize(
    "spelling",
    [str, str.upper, quote, quote_plus, lambda s: quote(quote(s)), lambda s: repr(s)[1:-1]],
)
def test_a_secret_is_found_in_every_spelling_and_when_cut_short(spelling):
    secrets = Secrets()
    secrets.note("$DB_PASSWORD", value := SETTINGS["DB_PASSWORD"])
    assert secrets.hide(f"a{spelling(value)}b") == "a<DB_PASSWORD>b"
    assert secrets.hide(f"{spelling(value[:15])}…") == "<DB_PASSWORD>…"


@pytest.mark.parametrize(
    ("name", "value", "is_hidden"),
    [
        ("$PGPASSWORD", "hunter2", True),
        ("$MYSQL_PWD", "hunter2", True),
        ("$GITHUB_PAT", "abcdefgh", True),
        ("$AWS_SECRET_ACCESS_KEY", "abc/def+ghi", True),
        ("$CENSUS_KEY", "a1b2c3", True),
        ("$WAREHOUSE", "Driver=x;Server=y;Uid=ann;Pwd=hunter2", True),
        ("$PWD", "/", False),
        ("$HOME", "/home/ann1234567", False),
        ("$AWS_REGION", "eu-west-1", False),
        ("$SORT_KEY", "customer_id", False),
        ("$PASS_MARK", "5000", False),
        ("$TOKEN_LIMIT", "4096", False),
        ("$PASSWORD_FILE", "/run/db", False),
        ("$GOOGLE_APPLICATION_CREDENTIALS", "keys/robot.json", False),
        ("apiKey", "hunter2", True),
        ("cfg['db']['password']", "hunter2", True),
        ("creds.user", "annabel", False),
        ("anything", "ghp_a1b2c3d4e5f6g7h8i9j0", True),
        ("key", "AB12345678", False),
        ("pat", "^sales_q1_2020", False),
        ("dsn", "data/shapes", False),
        ("pwd", "C:/Users/ann", False),
        ("exam_pass", "passed", False),
        ("column", "hf_admissions_2020_total", False),
        ("token", "running", False),
        ("passenger", "Annabel", False),
        ("secretary", "Annabel", False),
    ],
)
def test_what_is_taken_for_a_secret(name, value, is_hidden):
    secrets = Secrets()
    secrets.note(name, value)
    assert (value not in secrets.hide(f"x = {value}")) == is_hidden


def test_credentials_in_any_url_are_hidden_but_a_template_is_not():
    hide = Secrets().hide
    assert hide("ftp://ann:s3cret@host/a?x=1&api_key=abcd12") == (
        "ftp://ann:<password>@host/a?x=1&api_key=<api_key>"
    )
    template = 'f"db://{user}:{word}@host?password={word}", "db://%s:%s@host", "http://host:80/a@b"'
    assert hide(template) == template


def test_settings_from_files_and_tables_are_secrets_whatever_holds_them():
    Path("c.json").write_text('{"db": {"host": "north", "pass": "zqjson"}}\n')
    Path("token.txt").write_text("zqfile\n")
    Path("pairs.csv").write_text("k,v\nhost,north\npassword,zqpair\n")
    Path("users.csv").write_text("user,password\n" + "ann,zqcell\n" * 300)
    code = """
        first <- read.csv("pairs.csv")$v[2]; second <- readLines("token.txt")
        users <- head(read.csv("users.csv"), 2)
        users <- transform(users, a = first, b = second)
        main <- function() stop("no login: ", gsub('["{}:]', "", readLines("c.json")))
        main()
    """
    page = Report("html")
    told = explain(script("a.R", code), watchers=[page])
    assert_no_secret(page.write(told) + repr(told))
    assert "north" in told.error.message


def test_a_check_of_unchained_code_relays_no_secret():
    code = "import os\nimport pandas as pd\nd = pd.read_csv('in.csv').head().tail()\n"
    checked = unchain(script("a.py", code, "int(os.environ['DB_PASSWORD'])"), check=True)
    assert "<DB_PASSWORD>" in repr(checked)
    assert_no_secret(repr(checked))

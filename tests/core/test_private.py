import pytest

from webtui.core.private import without_any_secret, without_private_parts

SECRET = "hunter2Xy"


@pytest.mark.parametrize(
    "line",
    [
        "DB_PASSWORD={}",
        "export AWS_SECRET_ACCESS_KEY='{} more'",
        '{{"apiKey": "{}", "n": 1}}',
        "password: {}",
        "password: correct {}",
        "DB_PASSWORD_PROD=a;b&{}",
        "<password>{}</password>",
        "postgres://me:a#{}@db.test/app",
        "it failed with token {}0123456789",
        "token: {}",
        "invalid token: {}",
        "Authorization: Basic {}",
        "> Cookie: a=b; c={}",
        "curl -H 'X-Api-Key: {}' https://a.test/",
        "curl -u me:{} https://a.test/",
        "GET https://a.test/?x=1&access_token={}&y=2",
        "postgres://me:{}@db.test/app",
        "tool --api-key {} run",
        "mysql -u me -p{} shop",
        "got ghp_{}abcdefghijklmnop back",
        "got sk-ant-api03-{}abcdefghijklmnop back",
        "got {}9aQ3zL0pR7tW2kM5bN8 back",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_is_removed(line):
    assert SECRET not in without_any_secret(line.format(SECRET))


def test_the_value_of_a_secret_variable_is_removed_wherever_it_stands(monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "plain-looking")
    assert without_any_secret("no plain-looking here") == "no [removed] here"


@pytest.mark.parametrize(
    "line",
    [
        "SyntaxError: unexpected token: identifier",
        "KeyError: 'password'",
        "if token == expected and Token::new():",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "at org.example.AbstractHttp2ConnectionHandlerBuilder.build",
        "FATAL: password authentication failed",
    ],
)
def test_what_is_no_secret_stays(line):
    assert without_any_secret(line) == line


@pytest.mark.parametrize(
    "line",
    [
        "No such file: '/home/marta/My Plans/acme.txt'",
        r"cannot open C:\Users\marta\My Plans\acme.txt now",
        "in src/acme/main.c:3:1 it broke",
        "see ~/acme and ./acme and https://acme.test/x",
        'authentication failed for user "marta"',
        "Access denied for user 'marta'@'10.1.2.3'",
        "marta@acme.test: Permission denied",
        '{"level":"error","user":"marta"}',
        "Failed password for marta from 10.1.2.3",
        "marta is not in the sudoers file",
        "marta may not write /Users/marta/acme",
    ],
)
def test_a_query_names_no_path_or_person(line):
    query = without_private_parts(line)
    assert query.strip() and not any(word in query for word in ("marta", "acme", "Plans", "10.1"))


@pytest.mark.parametrize(
    "line",
    [
        "I/O error over HTTP/2 in react@18.2.0",
        "Does TCP/IP differ in asyncio/trio?",
        "Cannot find module '@babel/core'",
        "fatal error: openssl/ssl.h: No such file or directory",
    ],
)
def test_a_query_keeps_what_only_looks_like_a_path_or_an_address(line):
    assert without_private_parts(line) == line

"""Every credential here is invented, and put together at run time so that no scanner takes it for a real one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_memsearch.workspace.secrets import MASK, find_secrets, redact

RANDOM = "q7Zr2LmX9vKd4TnB8wYc3HsF6jPe1GuA5oRi0NxV"
HEX = "9f2c4e6a8b0d1f3e5a7c9b2d4f6e8a0c1b3d5f7e"
UUID = "3f2b8c1e-5d47-4a9b-b6e0-7c1d2e3f4a5b"
PREFIXES = ["sk-", "sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_", "glpat-", "xoxb-12-", "AIza", "hf_", "sk_live_"]

SECRETS = [
    *(("use {} for now", prefix + RANDOM) for prefix in PREFIXES),
    ("密钥{}别外传", "sk-" + RANDOM),
    ("id {}.", "AKIA" + RANDOM[:16].upper()),
    ("session {}", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
    ("https://api.telegram.org/{}/getMe", "bot123456789:AA" + RANDOM),
    ("postgres://app:{}@db.example.com/app", "p@ss:word"),
    ("redis://:{}@cache:6379", "swordfish"),
    ("https://{}@git.example.com/a.git", HEX),
    ("https://hooks.slack.com/services/{}", "T01/B02/" + RANDOM),
    ("https://example.com/send?access_token={}&x=1", HEX),
    ("Authorization: Bearer {}", RANDOM),
    ("mysql -u root -p{} shop", "Winter26"),
    ("curl -s -u bob:{} https://example.com", "letmein"),
    ("login --password {} now", "swordfish"),
    ("password: {}", "swordfish"),
    ("- **Password:** {}", "hunter2"),
    ("- **Password**: `{}` (staging)", "correct horse battery"),
    ("The wifi password is {}.", "Tr0ub4dor&3"),
    ("My password is {}, keep it safe", "hunter2!"),
    ("The password for the staging database is {}", "Blue#Heron"),
    ("I changed the password to {} today", "Spring2026"),
    ("login admin, password {}", "Kayak2026"),
    ("DB_PASSWORD={} ./run", "swordfish"),
    ('{{"password": "{}", "user": "bob"}}', "open sesame"),
    ("card PIN is {}", "4821"),
    ("export STRIPE_KEY={}", RANDOM),
    ("aws_secret_access_key = {}", RANDOM[:20] + "/" + RANDOM[20:]),
    ("api key: {}", UUID),
    ("the gateway token is {}", HEX),
    ("clientSecret: '{}'", RANDOM),
    ("token={}", RANDOM * 20),
    ("数据库密码是{}，别告诉别人", "Abc12345"),
    ("密码：{}", "woaini"),
    ("密码{}", "88886666"),
    ("服务器密码改成了 {}", "Hz@2026"),
    ("飞书 App Secret：{}", RANDOM),
    ("访问令牌为{}。", HEX),
    ("| host | Password | note |\n| db1 | {} | primary |", "swordfish"),
    ("账号 | 密码\n--- | ---\nroot | {}", "Abc12345"),
    ("| password | {} |", "Abc12345"),
]

PROSE = [
    f"Fixed in commit {HEX}, request {UUID}.",
    f"token refresh fixed in {HEX}",
    "The password is stored in 1Password.",
    "The password is wrong, and the old password was expired.",
    "Password: see the vault",
    "Password: required",
    "password: ********",
    "Password reset emails go out within 5 minutes.",
    "The password is 12 characters long; the password is bcrypt-hashed.",
    "The password was changed on 2026-03-01.",
    "Password policy: rotate every 90 days",
    "Forgot the password? Ask Felix.",
    "password = os.environ['DB_PASSWORD']",
    "PASSWORD=${DB_PASSWORD}",
    "api_key: <your key>",
    "The API key is in ~/.config/app/key.json",
    "token: OPENAI_API_KEY",
    "max_tokens: 4096, token limit: 128000, token: 200000",
    "The secret is consistency.",
    "cache_key = user2026profile",
    "We pin 2024 as the baseline, and pin numpy to 2.1",
    "The bearer responsibilities are listed",
    "sk-learn-is-not-the-package-name-anyway",
    "PWD=/home/noor/app",
    "ssh://git@example.com:22/app.git and http://localhost:8080/a@b",
    "postgres://app:${PASSWORD}@db/app",
    "密码已经改了，密码是8位以上，密码：见保险箱",
    "密码保存在1Password里，令牌每24小时过期",
    "| Service | Password | Notes |\n| mail | in the vault | rotated |",
    "| Model | Input token |\n| small | 128000 |",
    "A key file starts with -----BEGIN RSA PRIVATE KEY----- and is never committed.",
]


@pytest.mark.parametrize(("sentence", "secret"), SECRETS)
def test_masks_the_credential_and_nothing_else(sentence, secret):
    assert redact(sentence.format(secret)) == sentence.format(MASK)
    assert not find_secrets(sentence.format(MASK))


@pytest.mark.parametrize("sentence", PROSE)
def test_leaves_prose_alone(sentence):
    assert redact(sentence) == sentence


@pytest.mark.parametrize("end", ["\n", "\r\n", "\n  ", "\\n", " "])
def test_masks_a_private_key_however_its_lines_end(end):
    kind = "OPENSSH PRIVATE" + " KEY"
    key = end.join([f"-----BEGIN {kind}-----", RANDOM, RANDOM, "Zm9v==", f"-----END {kind}-----"])
    masked = redact(f"before\n{key}\nafter")
    assert masked.replace(MASK, "").split() == ["before", "after"]
    assert masked.count("\n") == key.count("\n") + 2


def test_masks_the_second_half_of_a_key_by_itself():
    assert RANDOM not in redact(f"{RANDOM}\n{RANDOM}\n-----END PGP PRIVATE" + " KEY BLOCK-----")


def test_the_finder_names_kind_and_line():
    found = find_secrets(f"# Notes\n\npassword: hunter2\nfine\nghp_{RANDOM}\n")
    assert [(secret.kind, secret.line) for secret in found] == [("password", 3), ("API key", 5)]


@given(st.lists(st.sampled_from(["password", "密码", "token", ":", "=", " ", "\n", "|", '"', "://", "@", "a1b2c3d4"])))
def test_keeps_the_line_count(pieces):
    text = "".join(pieces)
    assert redact(text).count("\n") == text.count("\n")

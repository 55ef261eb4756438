"""Every credential here is invented, and put together at run time so that no scanner takes it for a real one."""

import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_memsearch.workspace.secrets.masking import MASK, find_secrets, redact

RANDOM = "q7Zr2LmX9vKd4TnB8wYc3HsF6jPe1GuA5oRi0NxV"
HEX = "9f2c4e6a8b0d1f3e5a7c9b2d4f6e8a0c1b3d5f7e"
UUID = "3f2b8c1e-5d47-4a9b-b6e0-7c1d2e3f4a5b"
PREFIXES = ["sk-", "sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_", "glpat-", "xoxb-12-", "AIza", "hf_", "sk_live_"]

SECRETS = [
    ("Shop account: `ops@example.org` / `{}` (also in the vault)", "--kq7XeOd2fw!A4"),
    *(("use {} for now", prefix + RANDOM) for prefix in PREFIXES),
    ("密钥{}别外传", "sk-" + RANDOM),
    ("id {}.", "AKIA" + RANDOM[:16].upper()),
    ("session {}", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
    ("https://api.telegram.org/{}/getMe", "bot123456789:AA" + RANDOM),
    ("postgres://app:{}@db.example.com/app", "p@ss:word"),
    ("postgres://app:{}@db.example.com/app", "p@ss/wo:rd"),
    ("Changed the door password from {0} to {0}.", "Heron71!x"),
    ("{} is the door password", "Heron71!x"),
    ("Password: {0} (was {0})", "Heron71!x"),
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
    ("- Guest password: {} (2026-03-15) <!-- memsearch origin=owner -->", "purple monkey, silver spoon"),
    ("- Password: {} <!-- private -->", "my dog is called Rex"),
    ("- Password: <!-- private --> {}", "swordfish"),
    ("<!-- password: {} -->", "swordfish"),
    ("Password: {} (rotated monthly)", "Kayak2026"),
    ("password: {}, user: bob", "open sesame"),
    ("user: bob | pass: {} | host: db1", "Kayak2026"),
    ("Server=db;Password={};Database=shop", "a;b c"),
    ("PGPASSWORD={} psql -h db", "swordfish"),
    ("Set `SMTP_PASS={}` and `PORT=25` first", "swordfish"),
    ("https://example.com/in?password={}&next=home", "swordfish"),
    ("Use the guest network (password: {}) when you visit", "blue heron"),
    ('{{"token": "{}", "user": "bob"}}', RANDOM * 20),
    ("<password>{}</password>", "blue heron"),
    ("Password: {}", "$uperSecret"),
    ("I changed the password to:\n\n{}", "blue heron"),
    ("JWT_SECRET={}", "swordfish"),
    ("api_key_live = {}", RANDOM),
    ("Credentials: {}", "admin / Kayak2026"),
    ("The password is {}.", "correct horse battery staple"),
    ("The password is {} and it works on both", "purple-monkey-spoon"),
    ("The seed phrase is {}", "apple river about stone cloud tiger lemon paper chair ocean violin garden"),
    ("Backup codes: {}", "1234 5678, 2345 6789"),
    ("Mot de passe du wifi : {}", "cheval correct agrafe"),
    ("Пароль от роутера: {}", "синяя цапля"),
    ("İzmir ofis şifresi: {}", "mavi balık"),
    ("密码：{}", "芝麻开门"),
    ("密码是{}。", "芝麻开门"),
    ("パスワードは{}です。", "Kayak2026"),
    ("비밀번호는 {}입니다", "Kayak2026"),
    ("मेरा पासवर्ड {} है", "Kayak2026"),
    ("Passwords:\n- bank: {0}\n- {0}\n- user: bob\n\nLunch is at noon.", "blue heron"),
    ("- NAS password:\n  - {}\n- Buy milk", "swordfish"),
    ("Recovery codes:\n\n```text\n{0}\n{0}\n```\nPrinted too.", "abcd-efgh"),
    ("Wifi password\n- {}", "blue heron"),
    ("password: |\n  {}\nuser: bob", "blue heron"),
    ("| Field | Value |\n|--|--|\n| Kennwort | {} |\n| Ort | Bonn |", "blauer Reiher"),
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
    "PASSWORD_MIN_LENGTH=12 password_file=/run/x max_tokens=4096 passwordPolicy: strict",
    "def login(user: str, password: str) -> None:",
    "password = getpass()",
    "password:\nuser: bob",
    "- Password:\n- Buy milk",
    "Set `KEYRING_PASSWORD=` to skip the prompt",
    "Pass the --password flag to log in",
    "Password: in 1Password under Home",
    "Password: at least 12 characters",
    "Password: same as the router",
    "Passwort: siehe Tresor",
    "Password manager: Bitwarden",
    "Forgot password: click the link in the email",
    "First pass: cleanup",
    "cat: /etc/passwd: permission denied",
    "To reset the password:\n1. Open settings\n2. Choose Security",
    "## Passwords\n\n- Never reuse them across sites\n- Rotate every 90 days",
    "we changed the password\nyesterday",
    "- Done (2026-03-15) <!-- memsearch origin=owner source=memory/passwords.md:1234 -->",
    "Das Passwort ist leider abgelaufen!",
    "J'ai changé le mot de passe hier !",
    "La contraseña es demasiado corta.",
    "Мы сменили пароль вчера!",
    "パスワードは昨日変更しました。",
    "비밀번호는 어제 바꿨어요!",
    "密码是什么？我忘了。",
    "Mật khẩu là thông tin quan trọng.",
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


LABELS = """Password, Wifi password, passphrase, Recovery phrase, Backup codes, Passwords, API key, DB_PASSWORD_PROD,
dbPassword, smtp.pass, PGPASSWORD, api_key_live, Passwort, WLAN-Kennwort, Mot de passe, Contraseña, Senha, Wachtwoord,
Parola d'ordine, Hasło, Şifre, Пароль, كلمة المرور, पासवर्ड, パスワード, 비밀번호, 密码, 密碼, Mật khẩu, Kata sandi"""
LAYOUTS = [
    "{label}: {value}",
    "- {label}:: {value}",
    "{label}={value}",
    "{label} = {value}",
    "{label}：{value}",
    "- **{label}:** {value}",
    "- **{label}**: `{value}`",
    "`{label}`: **{value}**",
    '{{"{label}": "{value}", "user": "bob"}}',
    "- {label}: {value} (2026-03-15) <!-- memsearch origin=owner -->",
    "- {label}: {value} <!-- private -->",
    "{label}:\n{value}",
    "{label}:\r\n    {value}\r\n",
    "- {label}:\n  - {value}\n  - {value}\n- Buy milk",
    "{label}:\n```\n{value}\n```",
    "## {label}\n\n- {value}",
    "| Site | {label} | Owner |\n|--|--|--|\n| bank | {value} | Noor |",
    "| Field | Value |\n| {label} | {value} |",
]
STATEMENTS = [
    "The new password will be {value}",
    "The password for the router is now {value}.",
    "Das Passwort lautet {value}",
    "Le mot de passe est {value}",
    "La contraseña es {value}",
    "Пароль — {value}",
    "密码是{value}",
]
ALPHABETS = [
    string.ascii_letters + string.digits + string.punctuation + extra for extra in ("", " " * 6, "éßñøİжщλ中文字 ")
]


def labelled_passwords(seed, count=2000):
    """Random passwords, each with a layout that has `{value}` where it goes."""
    chance, labels = random.Random(seed), [label.strip() for label in LABELS.split(",")]
    for _ in range(count):
        first, last = chance.choices(string.punctuation + string.ascii_letters, k=2)
        middle = "".join(chance.choices(chance.choice(ALPHABETS), k=chance.randint(6, 24)))
        yield chance.choice(LAYOUTS + STATEMENTS), chance.choice(labels), first + middle + last


def pieces_left(layout, label, value):
    masked, frame = redact(layout.format(label=label, value=value)), layout.format(label=label, value=MASK)
    pieces = (value[start : start + 4] for start in range(len(value) - 3))
    return [piece for piece in pieces if piece in masked and piece not in frame]


def test_no_piece_of_a_random_password_survives():
    assert [case for case in labelled_passwords(seed=1) if pieces_left(*case)] == []


def test_what_stands_around_a_random_password_survives():
    for layout, label, value in labelled_passwords(seed=2):
        text = layout.format(label=label, value=value)
        masked = redact(text)
        for kept in (label, '"user": "bob"}', " (2026-03-15) <!-- memsearch", "<!-- private -->", "Buy milk", "Noor"):
            assert (kept in masked) == (kept in text), text
        assert redact(masked) == masked
        assert masked.count("\n") == text.count("\n")


def ordinary_sentences(seed, count=2000):
    chance = random.Random(seed)
    parts = {
        "who": "We, I, Noor, The admin, Nobody, Our landlord",
        "did": "changed, forgot, reset, rotated, shared, typed, printed, asked about",
        "label": "password, passphrase, wifi password, PIN, API key, token, secret, recovery phrase, passcode",
        "when": "yesterday, again, twice, on Monday, last week, at 10:30, in 2025, (finally), for Felix, by e-mail",
        "how": "wrong, too short, case-sensitive, terrible, in the safe, not working, 16 characters long, Noor's job, "
        "stored offline, easy to guess, expiring soon, out of date, something nobody remembers",
        "end": "., !, ?, !!, ..., ?!",
    }
    frames = [
        "{who} {did} the {label} {when}{end}",
        "- {who} {did} the **{label}** {when}, and it was {how}{end}",
        "The {label} is {how}{end}",
        "The {label} for the router was {how}{end} {who} {did} it {when}.",
        "{who} said the {label} will be {how}{end}",
        "{who} {did} the {label}{end}\n{who} left {when}.",
        "{who} sent the {label} to Felix {when}{end}",
    ]
    for _ in range(count):
        yield chance.choice(frames).format(**{key: chance.choice(part.split(", ")) for key, part in parts.items()})


def test_ordinary_sentences_come_through_unchanged():
    assert [sentence for sentence in ordinary_sentences(seed=3) if redact(sentence) != sentence] == []


PIECES = [
    *["password", "Passwords", "密码", "token", "pin", " is ", "a1b2c3d4", "word", "the", "user", "<!-- private -->"],
    *[": ", "=", " ", "\n", "\n  - ", "|", " | ", '"', "`", "**", "(", ")", ", ", ".", "\n```\n", MASK],
]


def test_masking_twice_changes_nothing():
    chance = random.Random(4)
    for _ in range(3000):
        masked = redact("".join(chance.choices(PIECES, k=chance.randint(2, 16))))
        assert redact(masked) == masked

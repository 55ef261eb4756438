"""The words that name a secret, link it to its value, or show that what follows is no secret.

All are in lower case. In a list, `+` stands for the space in a phrase.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

MASK = "[REDACTED]"


def _words(listed: str) -> frozenset[str]:
    return frozenset(word.replace("+", " ") for word in listed.split())


def any_of(phrases: Iterable[str], space: str = r"\ ") -> str:
    """A pattern for the longest of these. It branches letter by letter, which is far quicker than a flat list."""
    ordered = sorted(phrases)
    branches = [
        {" ": space, "'": "['’]"}.get(first, re.escape(first)) + any_of((phrase[1:] for phrase in group), space)
        for first, group in groupby(filter(None, ordered), key=lambda phrase: phrase[0])
    ]
    if len(ordered) == 1:
        return "".join(branches)
    either = "|".join(branches)
    return f"(?:{either})?" if not ordered[0] else either if len(branches) == 1 else f"(?:{either})"


ENGLISH_PASSWORD = _words("""
    password passwd passphrase pass+phrase passcode pgpass dbpass userpass seed+phrase seed+words recovery+phrase
    recovery+words secret+phrase mnemonic+phrase backup+phrase wallet+seed recovery+key recovery+code backup+code
    door+code gate+code alarm+code safe+code lock+code unlock+code access+code wifi+key wpa+key pre+shared+key
""")
PASSWORD = ENGLISH_PASSWORD | _words("""
    passwort kennwort zugangscode wiederherstellungscode wiederherstellungsphrase wlan+schlüssel mot+de+passe mdp
    phrase+de+passe phrase+secrète phrase+de+récupération code+secret code+d'accès code+de+secours contraseña
    contrasena contrasenya clave+de+acceso clave+wifi clave+del+wifi frase+semilla frase+de+recuperación senha
    palavra+passe frase+de+recuperação parola+d'ordine parola+d'accesso frase+di+recupero wachtwoord herstelzin
    toegangscode hasło haslo fraza+odzyskiwania şifre şifresi şifrem şifremiz şifreniz sifre sifresi parola parolası
    parolam lösenord passord adgangskode salasana heslo jelszó пароль пароля сид+фраза кодовая+фраза парольная+фраза
    كلمة+المرور كلمة+السر كلمة+مرور كلمة+سر الرمز+السري الرقم+السري رمز+عبور סיסמה पासवर्ड कूटशब्द パスワード
    パスフレーズ パスコード 暗証番号 合言葉 シードフレーズ リカバリーフレーズ バックアップコード 비밀번호 비밀+번호 비번
    패스워드 암호 복구+코드 복구+문구 密码 密碼 口令 授权码 授權碼 助记词 助記詞 恢复码 恢復碼 备用码 備用碼 mật+khẩu
    mat+khau kata+sandi kata+laluan sandi รหัสผ่าน
""")
PASSWORDS = _words("""
    passwords passphrases passcodes seed+phrases recovery+phrases recovery+keys recovery+codes backup+codes door+codes
    access+codes passwörter passwoerter kennwörter wiederherstellungscodes mots+de+passe codes+de+secours
    codes+de+récupération contraseñas códigos+de+respaldo códigos+de+recuperación senhas códigos+de+recuperação
    codici+di+backup codici+di+recupero wachtwoorden herstelcodes hasła kody+zapasowe şifreler şifreleri parolalar
    пароли резервные+коды كلمات+المرور
""")
AMBIGUOUS = _words("pass pw pwd psk clave claves mnemonic")
"""These have an everyday sense as well."""
PIN = _words("pin pins pin+code pincode pin码 pin碼 geheimzahl пин пин+код")
KEY = _words("""
    api+key access+key secret+key private+key app+key auth+key license+key account+key encryption+key
    signing+key master+key client+secret app+secret api+secret webhook+secret api+token access+token auth+token
    refresh+token bot+token api+schlüssel clé+api clé+d'api clé+secrète clave+api clave+de+api clave+secreta chave+api
    chave+de+api chave+secreta chiave+api api+sleutel klucz+api api+anahtarı api+ключ ключ+api секретный+ключ
    مفتاح+api apiキー 秘密鍵 api+키 khóa+api kunci+api 密钥 秘钥 密鑰 金鑰 私钥 私鑰
""")
LOOSE_KEY = _words("""
    _key api+keys secret secrets token tokens credential credentials zugangsdaten identifiants credenciales credenciais
    токен トークン 토큰 令牌
""")
"""These often name something harmless, so the value must look like a key."""

PROPERTY = _words("""
    min max minimum maximum length len minlength maxlength size count limit budget usage cost file files path dir url
    uri endpoint policy policies rule rules regex pattern hash hashing hasher algorithm encoder salt rounds reset change
    changed updated expiry expires expiration ttl age timeout lifetime rotation required enabled auth authentication
    manager managers store field input prompt label placeholder hint type format name ref id env var command cmd stdin
    strength complexity history attempts error flag option description protected protection note notes status page
    form md txt json yaml yml py js ts sh go rs html vergessen ändern zurücksetzen richtlinie oublié olvidada
""")
"""After a label, these name something about the secret."""
OTHER_FIELD = _words("""
    user username usr uid login email mail account host hostname server port db database url ssid name role id note
    notes pass pwd pin token key benutzer usuario utilisateur логин
""")
ACTION = _words("""
    enter set reset resets resetting change changed changing update updated updating rotate rotated rotating forgot
    forgotten forget lost recover test check verify generate create fix fixed wrong invalid how about without
""")
"""Before a label, these make it part of a sentence or a title."""
COMMAND = _words("""
    psql pg_dump mysql docker npm npx node python python3 bash sh make sudo ssh curl git java cargo uv restic kubectl
""")

OF = _words("""
    for of on to at in für fürs vom von zum des der du de pour del para da do dos della di per voor van dla от для к
    của cho untuk için
""")
IS = _words("""
    is are was were will+be would+be should+be shall+be has+been becomes became remains stays ist sind war bleibt est
    sont était sera es son era será é è sarà são zijn wordt jest brzmi это будет هي هو là adalah ialah är
""")
READS = _words("lautet lauten luidt")
BECOMES = _words("to auf zu a à en para por naar na на thành menjadi jadi إلى")
FILLER = _words("""
    now still just simply currently actually probably always again set changed reset updated jetzt nun weiterhin
    maintenant désormais ahora agora ora adesso nu teraz теперь сейчас sekarang
""")
"""These may stand between a verb and the value."""

POINTER = _words("""
    see ask check use stored saved kept managed provided generated changed rotated updated reset expired expires sent
    shared written printed given same not unchanged via from must should needs contact refer look located set read
    siehe frag fragen gespeichert liegt steht geändert nicht voir demander demande dans stocké ver véase consultar
    pregunta preguntar guardada guardado veja perguntar vedi chiedi chiedere salvata zie vraag opgeslagen zobacz patrz
    zapytaj bkz см смотри спроси спросить хранится изменён انظر راجع देखें xem hỏi lihat tanya
""")
"""A value that opens with one of these says where the secret is, or what became of it."""
PLACE = _words("in on at under inside im en em no na nel nella w в у في trong di")
ARTICLE = _words("the my our your his her their a an dem der el la le il het de")
STORE = _words("""
    vault keychain keyring 1password bitwarden vaultwarden lastpass keepass keepassxc dashlane manager env environment
    characters chars digits expires bcrypt scrypt argon2 hashed encrypted redacted tresor passwortmanager zeichen coffre
    gestionnaire caractères bóveda gestor caracteres cofre gerenciador cassaforte caratteri kluis tekens sejf sejfie
    menedżerze znaków kasada kasaya сейф сейфе менеджере хранилище символов الخزنة तिजोरी két brankas karakter
""")
"""Anywhere in a value, these make it a description."""
STATE = _words("""
    none null nil undefined true false yes no n/a na tbd todo ok done same empty blank unknown optional mandatory
    required default unset str string text int bool varchar secretstr weak strong wrong correct incorrect valid invalid
    lost forgotten hidden masked omitted removed deleted revoked missing pending disabled enabled configured working
    works fixed needed private secure protected token key below above long short leave never nothing
    erforderlich pflicht pflichtfeld keins keines kein unbekannt leer falsch requis obligatoire aucun inconnu
    obligatorio obligatoria requerida requerido ninguna desconocida obrigatória obrigatório nenhuma obbligatoria
    richiesta nessuna vereist verplicht geen onbekend wymagane brak gerekli zorunlu yok обязателен обязательно требуется
    нет مطلوب مطلوبة आवश्यक bắt buộc wajib diperlukan
""")
COMMON = (
    POINTER
    | OF
    | IS
    | PLACE
    | ARTICLE
    | FILLER
    | _words("""
    and or but so if as by with without than then that this these those it its it's i we you they he she them me us
    which who what when where why how because since until after before while though although unless too very quite
    pretty rather really also only even already no never don't doesn't isn't can can't could will would may might be
    been being have has had do does did all any some each every more most much less one something anything nothing
    somewhere here there today yesterday tomorrow tonight please keep thanks btw way far enough about over out up off
    last next new old good bad easy hard
    und oder aber sehr viel zu noch schon leider bitte die das den ein eine mit bei seit heute gestern kein wurde
    et ou mais trop très pas les un une sur avec depuis aujourd'hui hier y o pero muy demasiado los las una que con por
    hoy ayer e mas muito não um uma os hoje ontem ma troppo molto non oggi ieri maar te niet een vandaag gisteren
    ale nie zbyt bardzo się dzisiaj ve ama çok değil bir bu и а но не на очень слишком уже сегодня вчера
    من على لا جدا है हैं था और में को का नहीं बहुत và không rất quá đã được một dan yang tidak sudah terlalu sangat ke
""")
)
"""The small words by which prose is told from a passphrase."""

UNSPACED_DESCRIPTION = _words("""
    见 見 问 問 保存 存在 存于 存放 保险 保險 管理 同上 相同 一样 一樣 已改 修改 更改 重置 过期 過期 必填 必须 必須 需要
    未设 未設 未知 没有 沒有 忘 位数 位以 字符 字元 字母 数字 數字 至少 默认 預設 错误 錯誤 加密 明文 环境变量 配置 信息
    点击 机密 秘密
    参照 保管 不明 変更 文字 なし 必要 참조 참고 보관 저장 필수 없음 변경 문의 금고
""")
"""Chinese, Japanese and Korean descriptions, looked for inside a run of characters."""
UNSPACED_COMMON = "的了吗嗎呢吧么麼不很太个個这這那谁誰啥哪多在和与與被把用由空无無否第位种種"

_LABELS = PASSWORD | PASSWORDS | AMBIGUOUS | PIN | KEY | LOOSE_KEY
# Two patterns, so that a text in ASCII needn't try the other scripts at each letter.
_LATIN = re.compile(any_of((word for word in _LABELS if word[0].isascii()), "[ _.-]?"))
_OTHER = re.compile(any_of((word for word in _LABELS if not word[0].isascii()), "[ _.-]?"))


def label_words(text: str) -> Iterator[re.Match[str]]:
    """Where a label's letters stand, in no order, even inside another word. The matches are in lower case."""
    # İ is the one letter whose lower case is longer, which would shift the offsets.
    folded = text.replace("İ", "i").lower()
    for pattern in (_LATIN,) if folded.isascii() else (_LATIN, _OTHER):
        found = pattern.search(folded)
        while found:
            yield found
            found = pattern.search(folded, found.start() + 1)

"""What barriers say, in the web's most used languages. Each pattern is matched without regard to case."""

import re


def _any(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE)


# A barrier speaks to the visitor, so its demand opens a sentence. An article quotes it, or reports it.
_SENTENCE_START = r"(?:^\**|[.!] )(?:please |sorry, )?"

CHALLENGE_TITLE = _any(
    r"just a moment|one moment,? please|attention required|security check(?:point)?|client challenge",
    r"robot (?:check|or human)|are you (?:a )?(?:robot|human)|(?:human|bot) verification|ddos-guard",
    r"pardon our interruption|making sure you.re not a bot|access to this page has been denied",
    r"nur einen moment|einen moment bitte|un instant|un momento|um momento|even geduld|один момент",
    r"вы не робот|请稍候|請稍候|安全验证|人机验证|しばらくお待ちください"
    r"|잠시만 기다리십시오|bir dakika lütfen",
)
CHALLENGE = _any(
    _SENTENCE_START + r"(?:(?:we (?:just )?need to )?(?:verify(?:ing)?|confirm|prove|make sure) (?:that )?"
    r"you(?: are|.re) (?:not )?(?:a )?(?:human|robot|bot)|checking (?:your browser|if the site connection)"
    r"|our systems have detected unusual traffic|enable (?:javascript and cookies|js and disable any ad)"
    r"|(?:complete|solve) (?:the|this) (?:security check|captcha)|press (?:&|and) hold to confirm"
    r"|you(?: have|.ve) been blocked|request unsuccessful\. incapsula)",
    r"dass sie (?:ein mensch|kein (?:ro)?bot(?:er)?) sind|ob sie "
    r"ein mensch sind|ihr browser wird (?:über|ge)prüft",
    r"que vous (?:êtes (?:bien )?(?:un )?humain|n.êtes pas un robot)|vérification de votre navigateur",
    r"que (?:usted )?(?:eres|es) (?:un )?(?:ser )?humano|que (?:usted )?no (?:eres|es) un robot",
    r"(?:que|se) você (?:é (?:um )?humano|não é um rob[oô])|(?:di essere|che sei) un (?:essere )?umano",
    r"(?:di non essere|che non sei) un robot|dat (?:je|u) (?:een mens|geen robot) bent",
    r"(?:że|czy) (?:jesteś człowiekiem|nie jesteś robotem)|что "
    r"вы (?:не робот|человек)|що ви (?:не робот|людина)",
    r"проверка (?:вашего )?браузера|(?:insan olduğunuz|robot olmadığınız)u? ?[dı]",
    r"[验确驗確][证认證認][您你](?:是否)?(?:是真人|是人类|不是机器人)|请完成.{0,6}验证|人間であることを確認",
    r"ロボットではないことを|(?:사람인지|로봇이 아님을) 확인|(?:أنك|انك) (?:إنسان|لست روبوت)",
    r"bahwa anda (?:adalah manusia|bukan robot)|bạn (?:là con người|không phải là (?:rô-bốt|robot))",
)

LOGIN_TITLE = _any(
    r"(?:^|[|·–-] )(?:(?:log|sign)[ -]?(?:in|on)|anmeld(?:en|ung)|connexion|se connecter|iniciar sesi[oó]n"
    r"|entrar|accedi|inloggen|zaloguj się|logowanie|вход|войти|登录|登入|ログイン|로그인)"
    r"(?:$| [|·–-]| to | required)"
)
LOGIN_DEMAND = _any(
    _SENTENCE_START + r"(?:you (?:must|need to) (?:be )?)?\[?(?:log|sign)(?:g?ed)? ?in(?:\]\(\S+\))?"
    r"(?: or [\w ]{1,20})? to (?:continue|(?:view|read|see|access) this)"
)

ASKS_FOR_SCRIPTS = _any(
    r"(?:enable|turn on|activate|(?:app|application|site|page) (?:requires|needs)|without) javascript",
    r"javascript (?:is |must be |needs to be )(?:required|disabled|enabled|not (?:available|enabled))",
    r"(?:aktivier|activ[ae]|habilit|abilit|ativ[ae]|włącz|включи|启用|开启|啟用).{0,20}javascript",
    r"javascript.{0,20}(?:aktivier|activé|inschakel|を有効|활성화|etkinleştir)",
)
LOADING = _any(
    r"loading|please wait|redirecting|wird geladen|lädt|laden|chargement|cargando|carregando|caricamento",
    r"ładowanie|wczytywanie|загрузка|завантаження|yükleniyor"
    r"|laddar|加载中|正在加载|載入中|読み込み中|로딩|불러오는 중",
)
# A placeholder for the text itself, and not for a map or the comments.
OWN_TEXT = _any(
    r"\b(?:article|content|page|post|story|document|artikel|inhalt|seite|contenu|artículo|contenido)\b"
)

_THING = r"(?:page|article|post|content|document|product|resource|story|url|file)"
NOT_FOUND_TITLE = _any(
    rf"(?:(?:the|this|that) )?(?:requested )?(?:{_THING} )?(?:was |is )?not found",
    r"nothing (?:was )?found|no such page|(?:this )?page (?:is )?(?:unavailable|not available|missing)",
    rf"(?:(?:the|this|that) )?{_THING} (?:(?:can.?t|cannot|could ?n.?t|could not) be found|does ?n.t exist)",
    rf"(?:we )?(?:can.?t|cannot|could ?n.?t|could not) find (?:the|this|that) {_THING}",
    r"(?:(?:die|diese) )?(?:seite|artikel|inhalt)? ?(?:wurde "
    r"|konnte )?(?:leider )?nicht gefunden(?: werden)?",
    r"(?:(?:la|cette) )?page (?:est )?(?:introuvable|non trouvée|inexistante|n.existe pas)",
    r"p[aá]gina (?:no|não|non) (?:encontrada|trovata|existe|trobada)|no se (?:ha )?encontr\w+ la página",
    r"pagina niet gevonden|nie znaleziono strony|strona nie (?:została znaleziona|istnieje)",
    r"страница не (?:найдена|существует)|сторінк\w не знайден\w|stránka (?:nebyla )?nenalezena",
    r"sidan (?:hittades inte|kunde inte hittas)|siden? (?:blev ikke fundet|ble ikke funnet)|fant ikke siden",
    r"sivua ei löy\w+|sayfa bulunamadı|az oldal nem található|pagina nu a fost găsită|η σελίδα δεν? βρέθηκε",
    r"halaman tidak ditemukan|không tìm thấy trang|ไม่พบหน้า\S*|(?:पेज|पृष्ठ) नहीं मिला",
    r"الصفحة غير موجودة|(?:הדף|העמוד) לא נמצא|صفحه (?:پیدا|یافت) نشد",
    r".{0,8}(?:页面|頁面|网页|網頁)(?:不存在|未找到|找不到|没有找到"
    r"|走丢)了?|(?:找不到|未找到).{0,4}[页頁]面?",
    r".{0,6}ページ[がは]見つかりません(?:でした)?|.{0,6}페이지를 찾을 수 없\w+",
)
NOT_FOUND = _any(
    rf"^\W*(?:(?:sorry|oops|unfortunately|we.re sorry)\W+(?:but )?)?(?:the|this|that) (?:requested )?{_THING}"
    r"(?: (?:that )?you(?: are|.re| were|.ve| have)? (?:looking for|requested|tried to \w+))?"
    r" (?:(?:can.?t|cannot|could ?n.?t|could not) be found|does ?n.t exist|was not found|no longer exists)",
    rf"\bthe {_THING} you(?: are|.re| were)? (?:requested|looking for) (?:has|may have|might have) been"
    r" (?:(?:re)?moved|deleted)",
    rf"^\W*(?:sorry\W+)?we (?:.{{0,30}} but (?:we )?)?(?:can.?t|cannot|could ?n.?t|could "
    rf"not) (?:seem to )?find (?:the|this|that) {_THING}",
    r"^die (?:von ihnen )?(?:gesuchte|angeforderte|gewünschte) "
    r"seite .{0,30}nicht (?:gefunden|mehr|vorhanden)",
    r"^la page (?:que vous \w+|demandée) (?:n.existe|est introuvable)",
    r"^(?:la|a) p[aá]gina (?:que|che) .{0,25}(?:no|não|non) (?:existe|esiste|se encontr|foi encontrada)",
    r"^запрашиваемая страница не|^お探しのページは|^(?:抱歉，)?您访问的页面不存在",
)
# What a title may have around "404" or "not found".
INTERJECTION = _any(
    r"\b(?:http|status|code|error|erreur|errore|erro|fehler|fout|fel|feil|fejl|virhe|błąd|chyba|hiba|hata)\b",
    r"\b(?:ошибка|помилка|w?h?oo+ps|o?ups|uh.oh|oh no|sorry|hoppla|désolé|lo sentimos)\b|错误|エラー|오류",
)

COOKIES = _any(
    r"cookie|cooki[ei]s|consent|einwillig|zustimm|куки|クッキー|쿠키|çerez|eväste|ciastecz|\bsüti|kakor",
    r"informasjonskaps|slapuk|sīkdat|küpsis|kolačić|piškotk|бисквитки|คุกกี้|ملفات تعريف الارتباط|עוגיות",
)
ACCEPT = _any(
    r"accept|agree|allow|consent|got it|reject|akzeptier|zustimm|einverstanden|acept|aceit|accett|akkoord",
    r"akcept|zgadzam|godkänn|godta|hyväksy|souhlas|elfogad|kabul|принять|согла[сш]|прийняти|同意|接受|동의",
)

"""What walls and placeholders say, in the languages most common on the web. Match lower-case text."""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


# How a wall speaks to its visitor. A page about such walls comes to the same words in mid-sentence.
_WAIT = r"(?:(?:please )?(?:wait|hold on|stand by)(?: a \w+)?,? while )?"
_ADDRESS = rf"{_WAIT}(?:please |help us |we(?: are|['’]re| (?:just )?need to| must| have to)? )?"
_VISIT = r"(?:browser|request|connection|device)"

CHALLENGE = _any(
    rf"{_ADDRESS}(?:checking|verifying) (?:your browser|if the site connection|(?:that )?you)",
    rf"{_ADDRESS}(?:verify|confirm|prove|check|mak(?:e|ing) sure|ensure|let us know) (?:that )?"
    r"you(?: are|['’]re) (?:a human|human|a real (?:person|visitor|user)|not a (?:ro)?bot)",
    rf"{_WAIT}(?:we(?: are|['’]re)? (?:check|verify|validat)\w* your {_VISIT}"
    rf"|your {_VISIT} is being (?:checked|verified|validated))",
    r"are you a (?:robot|human)|(?:bot|browser|human) (?:detection|verification|check) (?:is )?in progress",
    r"(?:please )?(?:complete|solve) the (?:security check|captcha|challenge)|press (?:&|and) hold",
    r"enable javascript and cookies to continue|please enable js and disable any ad ?blocker",
    r"(?:our systems have )?detected unusual (?:traffic|activity)|made us think you were a bot",
    r"(?:sorry, )?(?:you|your (?:request|ip(?: address)?|access to this \w+))"
    r"(?:(?: have| has|['’]ve) been| was) (?:temporarily )?(?:blocked|limited)",
    r"needs to review the security of your connection",
    r"performing security verification|(?:enter|type) the characters you see",
    r"request unsuccessful\. incapsula|the requested url was rejected\. please consult",
    r"(?:bitte )?bestätigen sie, dass sie (?:ein mensch|kein roboter)|ihr browser wird (?:über|ge)prüft",
    r"vérifi\w+ (?:que vous êtes (?:un )?humain|de votre navigateur)|verifi\w+ (?:de )?que (?:eres|usted es)",
    r"подтвердите, что (?:вы не робот|вы человек|запросы)|проверка (?:вашего )?браузера",
    r"人間であることを確認|ロボットではない|ブラウザを確認して",
    r"사람인지 확인|로봇이 아닙니다|브라우저를 확인하",
    r"请?完成(?:安全|人机)验证|正在(?:验证|检查)您|确认您是真人|请?(?:拖动|按住)滑块|正在驗證您",
)
CHALLENGE_TITLE = _any(
    r"(?:just a moment|one moment,? please|one more step|un (?:instant|momento)|einen moment bitte)\W*",
    r"attention required!.*|pardon our interruption\W*|ddos-guard|access to this page has been denied\W*",
    r"(?:vercel )?(?:security|robot|bot|human|browser) (?:check(?:point)?|verification)|client challenge",
    r"(?:captcha|请稍候|安全验证|しばらくお待ちください|잠시만 기다리십시오)\W*",
)
_PAYWALL = _any(
    # The exception is the newsletter box of WordPress's Jetpack, which stands over whole posts.
    r"(?:subscribe|become a (?:member|subscriber)|upgrade)\b[^.!?]{0,30} to (?:continue|keep|finish) reading"
    r"(?! and get access to the full archive)",
    r"(?:create an? (?:free )?account|register|sign up)\b[^.!?]{0,20} to "
    r"(?:(?:continue|keep) reading|read the (?:full|rest of (?:the|this)) (?:story|article|post))",
    r"subscribe\b[^.!?]{0,20} to "
    r"(?:continue\W*$|read (?:on|more|this|the (?:full|rest|whole))"
    r"|(?:unlock|access) (?:this|the (?:full|whole|rest of the)) "
    r"(?:\w+ )?(?:article|story|post|content|piece|report|text))",
    r"^unlock (?:this|the (?:full|rest of the)) (?:article|story|post)|^(?:for )?subscribers?[ -]only\W*$",
    r"^want to (?:read (?:more|the rest)|keep reading)\? (?:subscribe|become a)",
    r"to (?:continue|keep) reading[^.!?]{0,30} subscri",
    r"(?:continue|keep) reading with (?:a[^.!?]{0,20} (?:subscription|free trial)|\w+\+)",
    r"(?:article|story|content|post) is (?:only )?(?:available |reserved |exclusive )?(?:only |exclusively )?"
    r"(?:for|to) (?:our )?(?:paid |paying |premium )?(?:subscribers|members)",
    r"reached (?:your|the) (?:\w+ ){0,3}(?:articles? limit|limit of free)|subscription is required to",
    r"weiterlesen mit \w+ ?(?:\+|plus)|jetzt abonnieren und weiterlesen|(?:nur|exklusiv) für abonnenten",
    r"réservée? aux abonnés|abonnez-vous pour lire|suscríbete para (?:seguir|continuar)",
    r"exclusivo para (?:sus|assi)",
    r"riservato agli abbonati|有料会員(?:限定|記事|にな|登録)|会員限定(?:です|記事)",
    r"유료 ?(?:회원|구독자) ?전용|구독 후",
    r"(?:订阅|付费|訂閱|付費)[后後]?(?:继续|繼續|即可|可)?(?:阅读|閱讀)全文|开通会员.{0,6}(?:阅读|解锁)",
)
_SIGN_IN = (
    r"\b(?:(?:sign|log)[ -]?(?:in|on)|anmeld(?:en|ung)|einloggen|connexion|se connecter|iniciar sesión"
    r"|accedi|entrar|inloggen|вход|войти)\b|ログイン|サインイン|로그인|登录|登入"
)
SIGN_IN_TITLE = _any(_SIGN_IN, r"^welcome back|^authentication required")
SIGN_IN = _any(
    _SIGN_IN,
    r"passwor[dt]|mot de passe|contraseña|пароль|パスワード|비밀번호|密[码碼]|account|e-?mail|username",
    r"sign up|remember me|keep me|continue with|terms of|privacy|©",
)
SIGN_IN_WALL = _any(
    r"(?:please |you (?:must|need to|have to) (?:be )?)?(?:sign|log)(?:ged|ed)?[ -]?in (?:or \w+(?: up)? )?"
    r"to (?:continue|(?:view|see|access|read) this)",
    r"this (?:content|page|area|forum) is (?:restricted|only available|available only) to [^.]{0,40}\..{0,60}"
    r"(?:sign|log)[ -]?in",
    r"ログインが必要|로그인이 필요|请先?登录后",
)
_SCRIPT_PLEA = _any(
    r"(?:enable|turn on|activate|allow|requires?|needs?|without|supports?) (?:\w+ )?javascript",
    r"javascript (?:is|must be|seems to be|appears to be|needs to be) (?:\w+ )?"
    r"(?:dis|en|requi|not|turn|unav|nec)",
    r"javascript (?:required|disabled)|javascript.{0,40}(?:aktivier|activ[eé]|有効|無効|활성화)",
    r"(?:aktivieren|activer|activez|activa|habilit|启用|开启|啟用|включите).{0,30}javascript",
)
_BROWSER_PLEA = _any(
    r"(?:(?:your|this) )?browser (?:is )?(?:not|no longer) supported|unsupported browser",
    r"(?:please )?(?:upgrade|update|switch) (?:your browser|to a (?:modern|supported|newer) browser)",
)
_LOADING = _any(
    r"(?:you(?: are being| will be| should be) redirected|if you(?: are not|.re not| aren.t) redirected).*",
    r"(?:(?:loading|redirecting|please wait|lädt|wird geladen|chargement|cargando|загрузка)(?:,? \w+){0,3}"
    r"|読み込み中|加载中|正在加载|로딩 ?중)\W*",
)

COOKIE_NOTICE = _any(
    r"(?:we|(?:this|our) (?:web)?site) uses? (?:[\w-]+ ){0,3}cookies|use of cookies",
    r"(?:verwende|nutz)\w+ cookies|utilis\w+ des cookies|(?:utiliza|usa)\w* cookies",
    r"cookie ?を使用|쿠키를 사용",
    r"^(?:(?:accept|reject|allow|decline|manage)(?: all)?(?: cookies)?|cookie \w+|we value your privacy)$",
)
EXPLAINER_TITLE = _any(r"^(?:how (?:to|do|can)|what (?:is|are|does)|about) ")

_LONGEST_PLEA = 300
_LONGEST_BADGE = 5


def is_paywall_notice(text: str) -> bool:
    """Whether a text is a short notice that the rest is for subscribers."""
    return _LONGEST_BADGE < len(text) < _LONGEST_PLEA and bool(_PAYWALL.search(text.lower()))


def is_placeholder(text: str) -> bool:
    """Whether a text only says that the page is loading, or pleads for JavaScript or another browser."""
    if len(text) > _LONGEST_PLEA:
        return False
    text = text.lower()
    return bool(
        _LOADING.fullmatch(text)
        or _BROWSER_PLEA.match(text)
        or ("script" in text and _SCRIPT_PLEA.search(text))
    )

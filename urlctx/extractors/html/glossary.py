"""Translates the stock phrases of page furniture into English, in which the model learned its words."""

import re

_PHRASES = {
    "related articles": "関連記事 関連ニュース 関連リンク あわせて読みたい こちらもおすすめ "
    "相关文章 相关阅读 相关新闻 相关推荐 "
    "延伸阅读 相關文章 相關新聞 延伸閱讀 관련기사 관련뉴스 관련글 читайте_также похожие_статьи по_теме",
    "recommended posts": "おすすめ記事 推荐阅读 猜你喜欢 为你推荐 为您推荐 推薦閱讀 "
    "추천기사 추천_기사 рекомендуем",
    "popular posts": "人気記事 ランキング 热门文章 热门推荐 排行榜 熱門文章 "
    "인기기사 많이_본 인기_기사 популярное",
    "recent posts": "最新記事 新着記事 最近の投稿 最新文章 최신기사 최신_기사 최근_글 последние_новости",
    "comments": "コメント 评论 評論 留言 댓글 комментари",
    "reply": "返信 回复 回覆 답글 ответить",
    "share": "シェア ツイート 共有する 分享 공유 поделиться",
    "copyright all rights reserved": "© ⓒ 無断転載 著作権 版权所有 版權所有 未经授权 不得转载 "
    "저작권자 무단전재 무단_전재 재배포 права_защищены",
    "previous post": "前の記事 上一篇 이전글 이전_기사",
    "next post": "次の記事 下一篇 다음글 다음_기사",
    "read more": "続きを読む もっと見る 阅读全文 查看更多 閱讀更多 더보기 подробнее читать_далее",
    "advertisement": "スポンサーリンク 広告 广告 廣告 광고 реклама",
    "posted by author": "投稿者 執筆者 この記事を書いた 责任编辑 責任編輯 作者 来源： 來源： "
    "기자 작성자 автор",
    "published updated": "公開日 更新日 投稿日 配信 发布时间 發布時間 입력 수정 승인 опубликовано",
    "tags categories": "タグ カテゴリ 标签 標籤 分类 태그 카테고리 теги рубрики",
    "login": "ログイン 登录 登入 로그인 войти",
    "subscribe newsletter": "メルマガ 会員登録 订阅 訂閱 扫码 구독 회원가입 подписаться подписывайтесь",
    "privacy policy terms": "プライバシー 利用規約 隐私政策 隱私權 免责声明 ICP备 "
    "개인정보 이용약관 конфиденциальности",
    "contact us about": "お問い合わせ 会社概要 联系我们 关于我们 聯絡我們 회사소개 контакты",
    "home": "ホーム 首页 首頁 当前位置 главная",
    "photo credit": "写真： 写真＝ 撮影 图片来源 사진= фото:",
    "add to cart": "カートに入れる 加入购物车 장바구니 в_корзину",
}
_ENGLISH = {
    phrase.replace("_", " ").lower(): english
    for english, listed in _PHRASES.items()
    for phrase in listed.split()
}
_ANY_PHRASE = re.compile("|".join(map(re.escape, _ENGLISH)))
_OTHER_SCRIPT = re.compile("[©ⓒ\u0400-\u04ff\u3040-\ud7af]")
_LONGEST_FURNITURE = 80


def gloss(text: str) -> str:
    """A short text with the English for its stock phrases put in front; other text as it is."""
    if len(text) > _LONGEST_FURNITURE or not _OTHER_SCRIPT.search(text):
        return text
    return " ".join([*(_ENGLISH[phrase] for phrase in _ANY_PHRASE.findall(text.lower())), text])

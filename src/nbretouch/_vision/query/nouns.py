"""The words by which things, their parts and their places are named."""

BADGES = "(?:(?:notification|count|unread|status) )?(?:badge|pill|chip|tag)"
BADGES += "|(?:notification|unread) (?:count|counter|bubble|number)|counter"
FIELDS = "(?:text |search |input |form )?(?:field|input)|(?:text|search|input) ?(?:box|bar|area)|drop-?down"
TABS = "tab|(?:menu|nav|navigation|sidebar) (?:item|link|entry|option)"
ITEMS = "item|option|entry|folder|category|filter|bullet(?: point)?"
TOP_BARS = "(?:page |site |app |top )?header|(?:top|title|app|action|header|tool|menu) ?bar"
TOP_BARS += r"|top (?:menu|nav\w*(?: bar)?)"
SIDEBARS = "(?:(?:left|right)(?:-hand)? )?side ?(?:bar|nav|menu|panel)(?: menu| list)?"
SIDEBARS += "|left(?:-hand)? (?:nav\\w*|menu|panel)"
LANDMARKS = r"footer|header|side ?bar|nav(?:igation)?(?: ?bar)?|(?:top|bottom|tab) bar|hero"
PAGERS = "pagination(?: controls| bar| buttons)?|pager|page (?:numbers|links|buttons)"
BOTTOM_BARS = "footer|(?:bottom|tab) ?(?:bar|nav(?:igation)?(?: ?bar)?)"
FIGURE_NOUNS = ("number", "value", "figure", "amount", "price", "total", "count", "percentage")
METERS = "(?:progress|loading|completion|skill|seek|volume) (?:bar|indicator|meter)|slider"
SETS = "(?:product|pricing|plan|feature|stats?|statistics?|kpi|metric|summary|info|team"
SETS += "|contact|user|member|profile|job|project|task|course|blog|article)"
SETS += " (?:card|tile|box)"
SHAPES = "square|circle|rectangle|shape|blob|dash"
ITEM_TITLES = "(?:product|podcast|post|song|plan|episode|article|row|result) (?:titles|names)"
ALERTS = "alert|notice|toast"
HEROES = "hero(?: (?:banner|section|area|block|header|band|unit))?|jumbotron|masthead"
POSTS = "post|comment|review|message|e-?mail|notification|testimonial|article|transaction|order|task"
POSTS += "|invoice|payment|ticket|conversation|thread"
BANNERS = "(?:(?:ad|advert|advertising|promo|cookie) )?banner|ad|advert|advertisement"
# Where a noun is of several kinds, as "bar" and "line" are, the first is tried first.
NOUNS = {
    "control": "(?:(?:primary|main) )?(?:button|btn|cta)|(?:cta|call[ -]to[ -]action)(?: button)?"
    f"|{BADGES}|{TABS}|toggle|switch|{FIELDS}|one",
    "column": "(?:table )?col(?:umn)?",
    "series": "series|line|curve|bar|column|dot|point|marker|slice|wedge|area|trace|cluster|group|class"
    "|data|one",
    "legend": "legend",
    "grid": "grid(?: ?line)?",
    "row": "(?:(?:table|list|header|heading|message) )?row|list (?:item|entry)|row of (?:card"
    "|product|tile|boxe|stat)s",
    "bar": f"{TOP_BARS}|{BOTTOM_BARS}|{SIDEBARS}|nav(?:igation)?(?: ?bar| menu)?|menu"
    f"|{METERS}|(?:status )?bar|strip|band|{HEROES}|{BANNERS}|{PAGERS}|breadcrumb(?: trail)?",
    "post": POSTS,
    "panel": f"{SETS}|card|panel|section|tile|box|container|widget|dialog|modal|popup|banner"
    f"|{ALERTS}|cell|table|list|chart|block|form|plan|tier|promo|product|area|stat"
    "|(?:(?:chat|message|speech) )?bubble",
    "icon": "social(?: media| network)? (?:icon|button|link|circle)|floating (?:action )?button|fab|"
    "(?:notification |unread |status )?dot|icon|logo|avatar"
    "|(?:profile|user) (?:pic|picture|photo|image)|symbol|arrow|chevron|checkbox|radio button"
    f"|check ?mark|tick|{SHAPES}",
    "image": "(?:(?:hero|cover|product|main|background|banner|header) )?(?:image|picture|photo|photograph)"
    "|thumbnail|illustration|cover|placeholder(?: (?:image|picture|photo|box))?|(?:image|photo) placeholder",
    "rule": "(?:divider|dividing|separator)(?: line)?|(?:horizontal )?rule",
    "title": "(?:(?:page|chart|plot|main|screen|form) )?(?:title|heading|headline|greeting)"
    "|card (?:title|heading|header)|item title",
    "text": "text|word|phrase|string|number|value|figure|amount|price|total|count|percentage"
    "|(?:user )?name|date|year|time|clock|link|e-?mail(?: address)?|subtitle|subheading"
    "|caption|sentence|question|hint|line|paragraph|placeholder"
    "|(?:[xy][ -]?)?axis label|(?:column|table) (?:header|heading)|legend title|field label"
    "|stat (?:number|label)|role|job title",
    "any": f"label|header|element|{ITEMS}|logo|message|control|event",
}
RELATIONS = {
    "left": "(?:(?:to|on) the )?left of|before",
    "right": "(?:(?:to|on) the )?right of|after",
    "above": "above|over",
    "below": "below|under(?:neath)?|beneath",
    "near": "next to|beside|near|by|for",
    "in": "in|inside|within|on|from|of",
}
_OF_A_SERVICE = "(?:(?:api|secret|access|private|auth|aws|ssh|github|openai) )*"
DATA = {
    "e-mail": "e-?mails?(?: address(?:es)?)?",
    "phone": "(?:tele)?phones?(?: numbers?)?|(?:mobile|cell)(?: phone)? numbers?",
    "IP address": "ips?(?: address(?:es)?)?",
    "card": "(?:(?:credit|debit|payment) )?card numbers?|credit cards?",
    "bank": "ibans?|(?:bank )?account numbers?|bank details",
    "credential": f"credentials|{_OF_A_SERVICE}(?:keys|tokens|credentials)|passwords",
    "key": f"{_OF_A_SERVICE}key(?: value)?",
    "token": f"{_OF_A_SERVICE}token(?: value)?",
    "password": "(?:database |db )?password",
    "secret": "secrets?",
    "personal": "pii|(?:anything|everything) (?:personal|private|sensitive)"
    "|(?:personal|private|sensitive|confidential) (?:data|info|information|details|text|stuff)",
}
PICTURE = "image|picture|screenshot|screen|page|photo|ui|interface|app"
PICTURE += "|site|website|dashboard|chart|plot|graph|figure"
WHOLE = f"it|this|that|everything|(?:(?:the|this|my) )?(?:(?:whole|entire|full) )?(?:{PICTURE}|thing)"
PARTS = {"background": "fill", "bg": "fill", "fill": "fill", "border": "border", "outline": "border"}
PARTS |= {"text": "label", "label": "label", "font": "label", "wording": "label", "copy": "label"}
# What else a description may mean, in words that the tables above know.
ALIASES = {
    r"([xy])[ -]?(?:label|title)|([xy])[ -]axis (?:title|name|text)": (r"the \1\2 axis label",),
    "horizontal axis (?:label|title)": ("the x axis label",),
    "vertical axis (?:label|title)": ("the y axis label",),
    "axes labels|axis titles": ("the axis labels",),
    "legend(?:['’]s)? (?:title|heading|header)": ("the legend title",),
    "(?:figure|graph) title": ("the title",),
    "(?-i:([A-Z].*)) (?:quote|blurb|description|bio)": (r"the \1 paragraph",),
    "section (?:headings|titles|headers)": ("all headings",),
    "(?:hint|helper|help|intro|body|description|paragraph) (?:text|copy)|description|blurb|bio|quote": (
        "the paragraph",
        "the text",
    ),
    "copyright(?: line| notice| text)?": ('the "©" line', 'the "Copyright" line'),
    "placeholder(?: text)?|search (?:text|term|query)": ("the text in the search field", 'the "Search" line'),
    r"(?:(?:search )?result|song|episode|podcast|listing|transaction)(s?)": (r"the list row\1",),
    "(?:nav|navigation|menu|sidebar) (?:links|entries)": ("the menu items",),
    "table(?:['’]s)? head(?:er|ing)?(s?)|column (?:header|heading|name|title)(s)": (r"the header row\1\2",),
    "(?:stats?|kpi|metric) (?:numbers|figures|values)": ("the stat numbers",),
    "(?:stats?|kpi|metric) (?:labels|titles|names)": ("the stat labels",),
    "(?:dollar |money )?amounts|(?:dollar|money) (?:values|figures)|costs": ("the prices",),
    "tag ?line|by-?line|sub-?(?:head(?:line|er)?|title text)": ("the subtitle",),
    "hero (?:title|text|heading|headline)": ("the title",),
    "brand|(?:brand|company|site|app|shop|store) (?:name|logo)|wordmark|logotype": ("the logo",),
    "logo (?:icon|symbol)": ("the icon in the logo",),
    "(?:user|profile|account|person)(?:['’]s)? ?name": ("the user name",),
    "button (?:labels|texts)": ("the text of all buttons",),
    ITEM_TITLES: ("the item titles",),
    "(?:form|input) labels": ("the field labels",),
    "legend (?:box|key)|(?:chart|plot|graph)(?:['’]s)? legend": ("the legend",),
    "(?:android|system|phone)(?:['’]s)? (?:nav(?:igation)? ?)?(?:bar|buttons)": ("the bar at the bottom",),
    "(?:bottom|lower) (?:menu|toolbar|tabs)": ("the bottom bar",),
}
# These name a row only with "first", "last" and the like. Alone they are likelier to be a label.
COUNTED = {
    "(?:message|e-?mail|post|comment|review|chat|conversation)(s?)": (r"the message row\1",),
    "(?:record|order|task|notification|file)(s?)": (r"the list row\1",),
    "bullet(?: point)?(s?)": (r"the list row\1",),
    "(?:item|option|entry)(s?)": (r"the list row\1", r"the menu item\1"),
    "(?:product|plan|person|contact|user|member|listing)(s?)": (r"the product card\1", r"the list row\1"),
}
# Words that describe a thing without helping to find it.
IDLE_WORDS = (
    "annoying|ugly|whole|entire|current|existing|old|actual|main|extra|unused|info|stat|stats|summary"
)
IDLE_WORDS += (
    "|kpi|metric|pricing|status|intro|introductory|italic|faint|round|circular|user|empty|stray|little"
    "|colou?red|thin|floating"
)
# What an icon is called, for the shapes that are known. The second names need "icon" or "button" after them.
SYMBOLS = {
    "plus": ("plus|\\+", "add|new"),
    "cross": ("(?:close )?(?:x|×|cross)(?: close| mark)?", "close|clear|dismiss"),
    "menu": ("(?:ham)?burger(?: menu)?", "menu"),
    "dots": (
        "(?:three|3)[ -](?:\\w+al )?dots?(?: menu)?|(?:overflow|kebab|more|options) menu|ellipsis",
        "more|overflow",
    ),
    "magnifier": ("magnif(?:ier|ying glass)", "search"),
    "tick": ("tick|check ?mark", "check"),
    "left": ("(?:back|left) (?:arrow|chevron)", "back|previous"),
    "right": ("(?:forward|next|right) (?:arrow|chevron)", "forward|next"),
    "arrow": ("arrow|chevron", "(?!)"),
    "down": ("(?:down|drop-?down) (?:arrow|chevron)|caret", "(?!)"),
    "bell": ("(?:notifications? )?bell", "notifications?|alerts?"),
    "gear": ("(?:settings )?(?:gear|cog(?:wheel)?)", "settings"),
    "bin": ("(?:trash|rubbish|garbage) ?(?:can|bin)|bin", "trash|delete"),
    "house": ("(?!)", "home|house"),
    "play": ("play (?:triangle|arrow)", "play"),
    "star": ("(?:rating )?star", "favou?rites?"),
    "twitter": ("twitter bird", "(?!)"),
    "heart": ("heart", "like"),
    "lock": ("(?:pad)?lock", "(?!)"),
}
_OFTEN_MISTYPED = "button buttons badge header footer heading title legend gridlines background column label "
_OFTEN_MISTYPED += "picture image screenshot address addresses email emails number password colour color"
KNOWN_WORDS = frozenset(_OFTEN_MISTYPED.split())

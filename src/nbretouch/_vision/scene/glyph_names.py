"""What people call icons, and the names of their glyphs in Font Awesome and Material Design Icons."""

import re

# A key of `SYMBOLS` is among the words. Any other name is looked up in the fonts as it stands.
_GLYPHS = {
    "plus": "plus",
    "cross": "xmark close",
    "menu": "bars menu",
    "dots": "ellipsis ellipsis_vertical dots_vertical dots_horizontal",
    "magnifier": "magnifying_glass magnify",
    "tick": "check",
    "left": "arrow_left arrow_left_long arrow_left_thin chevron_left caret_left",
    "right": "arrow_right arrow_right_long arrow_right_thin chevron_right",
    "down": "arrow_down chevron_down caret_down",
    "up arrow": "arrow_up chevron_up",
    "bell": "bell",
    "gear": "gear cog",
    "bin": "trash trash_can delete",
    "house": "house home home_variant",
    "play": "play",
    "star": "star",
    "heart": "heart",
    "lock": "lock",
    "attachment|attach|(?:paper ?)?clip": "paperclip",
    "(?:shopping )?bag": "bag_shopping shopping",
    "calendar|date": "calendar calendar_days calendar_blank",
    "(?:shopping )?(?:cart|basket)|trolley": "cart cart_shopping basket",
    "chat|message|comment|(?:speech|chat) bubble": "comment comments chat message message_text forum",
    "copy|duplicate": "copy content_copy",
    "dollar(?: sign)?": "dollar_sign currency_usd",
    "download": "download tray_arrow_down",
    "edit|pencil|pen": "pen pencil pen_to_square square_edit",
    "envelope|e?-?mail|letter": "envelope email",
    "facebook": "facebook facebook_f square_facebook",
    "file|document|page": "file file_lines file_document",
    "filter|funnel": "filter filter_variant",
    "flag": "flag flag_variant",
    "full ?screen|expand|maximi[sz]e": "expand maximize fullscreen arrow_expand_all",
    "globe|world|earth|language": "globe earth earth_americas web",
    r"g|google\+?(?: plus)?": "google google_plus google_plus_g",
    "grid|apps": "view_grid apps table_cells",
    "help|question mark": "circle_question help_circle",
    "info|information": "circle_info information",
    "link|chain": "link link_variant",
    "linkedin": "linkedin linkedin_in",
    "location|pin|map pin|marker": "location_dot map_marker",
    "log ?out|sign ?out": "right_from_bracket logout",
    "moon|dark mode|theme": "moon moon_waning_crescent weather_night brightness_3",
    "paint ?brush|brush": "paintbrush brush",
    "phone|call|telephone": "phone",
    "print|printer": "print printer",
    "refresh|reload|sync": "arrows_rotate rotate_right refresh sync",
    "send|paper plane": "paper_plane send",
    "share": "share share_nodes share_variant export_variant",
    "smiley(?: face)?|emoji": "face_smile face_laugh_wink emoticon",
    "sun|light mode": "sun white_balance_sunny",
    "thumbs?[ -]up": "thumbs_up thumb_up",
    "twitter|bird": "twitter",
    "user|person|profile|account": "user account circle_user",
    "video|video call|video camera": "video",
    "warning": "triangle_exclamation alert",
    "wrench|spanner|tool": "wrench",
}
_ALSO_USUAL = (
    "archive at book bookmark briefcase camera card_text chart_bar chart_line chart_pie checkbox_marked"
    " circle clipboard clock cloud credit_card cube database eye folder format_list_bulleted gift github"
    " image inbox instagram key laptop layers map microphone minus monitor shield square table tag upload"
    " plane users"
)
USUAL = tuple(dict.fromkeys(" ".join([*_GLYPHS.values(), _ALSO_USUAL]).split()))
"""A drawing that looks more like another of these is not what was named."""
ONE_WAY = re.compile(r"left|right|play|check")
"""A glyph with such a name means something else when it is mirrored."""


def glyphs_of(name: str) -> list[str]:
    if name == "arrow":
        return [glyph for way in ("left", "right", "down") for glyph in glyphs_of(way)]
    known = (glyphs for words, glyphs in _GLYPHS.items() if re.fullmatch(words, name))
    return next(known, re.sub("[ -]", "_", name)).split()

"""What operating systems, network drives and tools leave in people's folders."""

import re

_NAMES = {
    *("@eadir", "@tmp", "@sharebin", "@synoresource", "#recycle", "#snapshot"),  # Synology
    *("@recycle", "@recently-snapshot", "@__thumb", "@transcode"),  # QNAP
    *("$recycle.bin", "system volume information", "$extend", "desktop.ini"),  # Windows
    *("thumbs.db", "ehthumbs.db", "ehthumbs_vista.db"),
    *("__macosx", "icon\r", "network trash folder", "temporary items"),  # macOS
    *("thevolumesettingsfolder", "thefindbycontentfolder"),
    *("lost+found", "lost.dir", "~snapshot", "__pycache__"),
    *("picasa.ini", "zbthumbnail.info", "pspbrwse.jbf"),
}
# Hidden files, Office's locks, chkdsk's finds, and the streams that other systems keep as files.
_PATTERN = re.compile(
    r"\..*|~\$.*|found\.\d{3}|.*[:\uf03a](zone\.identifier|encryptable)|.*@syno(eastream|resource)",
    re.DOTALL,
)


def is_litter(name: str) -> bool:
    # In small letters, a recycler is a word.
    if name in ("RECYCLER", "RECYCLED"):
        return True
    return (folded := name.casefold()) in _NAMES or _PATTERN.fullmatch(folded) is not None

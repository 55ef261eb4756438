"""Ways of asking for privacy that can't be read for certain, or that are easily missed."""

DOUBTFUL_MARKS = [
    "<!-- keep private -->",
    "<!-- (this is PRIVATE) -->",
    "<!-- please keep the whole of this to yourself, as it is private and medical -->",
    "<!-- privte -->",
    "<!-- pirvate -->",
    "<!-- privé -->",
    "<!-- vertraulich -->",
    "<!-- 请保密 -->",
    "<!-- 비공개 -->",
    "<!-- do not share -->",
    "<-- private -->",
    "<! private >",
    "%% private %%",
    "#private",
    "&lt;!-- private --&gt;",
    "[private]",
    "[private:: true]",
    "{/* private */}",
]
DOUBTFUL_HEADS = [
    "---\ntags: [health, private]\n---",
    "---\ntags:\n  - private\n---",
    "---\nvisibility: private\n---",
    "---\npublic: false\n---",
    "---\nprivate: maybe\n---",
    "---\nprivate:\n---",
    "---\n私密: 是\n---",
    "---\nprivat: ja\n---",
    "---\nmeta: {private: true}\n---",
    "---\nprivate: true\nprivate: false\n---",
    "---\ntitle: a: b\nprivate: true\n---",
    "---\nprivate:true\n---",
    "---\nprivate：true\n---",
    "---\nprivate: true",
    "\n---\nprivate: true\n---",
    "# Day\n\n---\nprivate: true\n---",
    "<<<<<<< HEAD\n---\nprivate: true\n---\n=======\n>>>>>>> laptop",
    "+++\nprivate = true\n+++",
    "private:: true",
]
PRIVATE_HEADS = [
    *(
        f"---\n{first}\nprivate: true\n---"
        for first in ("Mood: tired", "date created: x", "标签: 日记", "# template", "")
    ),
    '---\n"Private": yes # mine\n---',
    "---\n{private: true}\n---",
    "\u200e---\nprivate: true\n---",
    "---\n" + "".join(f"key{number}: x\n" for number in range(250)) + "private: true\n---",
    *DOUBTFUL_HEADS,
]

"""The words of a question that say little or nothing about its topic."""

STOP_WORDS = {
    "English": """
        a about am an and any anything are aren't as at be been being but by can can't cannot could did
        didn't do does doesn't doing don't for from had has have having he her his how i i'd i'm i've if in
        into is isn't it its just me mean means much my of on or our please really she should so some
        something tell than that the their them then there these they this those to too us very want was
        wasn't we were what when where whether which who whom whose why will with won't would you your
        """,
    "German": """
        aber als am an auf aus bei das dass dem den der des die durch ein eine einem einen einer eines er es
        für gab gibt haben hat hatte ich im in ist kann man mit nach oder sich sie sind über um und viel
        viele vom von wann war waren warum was welche welchem welchen welcher welches wem wen wer werden wie
        wieso wird wo wodurch wofür womit worum wurde wurden zu zum zur
        """,
    "French": """
        à au aux avec ce ces combien comment d dans de des du elle en est et il j je l la le les on ou où
        par peut pour pourquoi qu quand que quel quelle quelles quels qui quoi se sont sur un une
        """,
    "Spanish": """
        a al cómo con cuál cuáles cuándo cuántas cuánto cuántos de del dónde el en es fue la las lo los para
        por puedo qué quién se son su un una y
        """,
    "Portuguese": """
        a ao as com como da das de do dos é em foi na no o onde os para por posso quais qual quando quantas
        quanto quantos que quem são se um uma
        """,
    "Italian": """
        a che chi come con cosa da dei del della di dove è gli i il in la le lo per perché posso qual quale
        quali quando quanti quanto si sono un una
        """,
    "Russian": """
        был была было в где для зачем и из к как какая какие какой когда кто ли можно на о по почему с
        сколько такое у что это я
        """,
    "Arabic": """
        أن أي أين إلى التي الذي على عن في كان كانت كم كيف لماذا ما ماذا متى مع من هل هو هي
        """,
}

# Question words of the scripts without spaces, where they are part of a longer run. The longest come first.
UNSPACED_STOP_WORDS = """
    为什么 為什麼 是什么 什么 什麼 怎么 怎麼 如何 多少 哪里 哪些 哪个 哪 谁 誰 吗 嗎
    どうやって とは何 ですか ますか なぜ どこ อย่างไร เมื่อไหร่ เท่าไหร่ เท่าใด ที่ไหน อะไร ทำไม ใคร
    """

# Common in questions and rare in formal writing, so a page's statistics would take them for the topic.
LIGHT_WORDS = """
    able actually again ago all already also always another anymore anyone around away back bad best better
    big both came certain come comes different done down each else even ever every everything few find first
    get gets getting give gives go goes going gone good got happen happened happens here inside instead keep
    keeps kind know let lets like little look lot lots made make makes making many may maybe might more most
    must need needs never no nobody not nothing now off ok okay once one ones only other others out over own
    possible put quite rather right said same saw say says see seen set several shall someone somehow still
    stuff such sure take takes thing things think through try trying turn two up use used using versus
    vs way ways well while without work works yet
    """

"""English honorifics and forenames, as far as they tell people of one surname apart."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# All are folded, as in a key. Those of the first two sets are no part of a name.
MISTER = word_set("mr mister monsieur herr signor senor")
OFFICES = word_set(
    """admiral adm alderman ald archbishop attorney bishop brig capt captain cardinal chairman
    chancellor col colonel commissioner commodore congressman constable corporal deacon detective
    doctor dr gen general gov governor hon honorable honourable inspector judge lieut lieutenant
    lord lt maj major marshal mayor pres president prof professor rabbi rep representative rev revd
    reverend rt sec secretary sen senator sergeant sergt sgt sheriff squire"""
)
MAIDENS = word_set("miss ms mlle mademoiselle fraulein signorina senorita aunt dame sister")
WIVES = word_set(  # may be followed by the husband's name
    """mrs mistress madam madame mme frau signora senora lady widow baroness countess duchess
    queen princess empress"""
)
RANKS = word_set("king prince emperor pope czar tsar sultan sir uncle master father brother friar")
TITLES = MISTER | OFFICES | MAIDENS | WIVES | RANKS
ABBREVIATED = word_set(
    """adm ald brig capt col dr gen gov hon lieut lt maj mlle mme mr mrs ms pres prof rep rev revd
    rt sec sen sergt sgt"""
)

PARTICLES = word_set(
    "al ben bin d da de del della der des di du el la le mac mc o saint ten van von"
)
CLIPPED_FORENAMES = {
    "benj": "benjamin",
    "chas": "charles",
    "edw": "edward",
    "geo": "george",
    "jas": "james",
    "jno": "john",
    "robt": "robert",
    "saml": "samuel",
    "thos": "thomas",
    "wm": "william",
}
WOMENS_FORENAMES = word_set(
    """abigail ada adelaide agatha agnes alice amanda amelia amy angela ann anna anne annie augusta
    barbara beatrice becky bertha bess bessie beth betsy betty blanche bridget carol caroline carrie
    catherine cecilia charlotte christina christine claire clara constance cora daisy deborah diana
    dolly dora doris dorothea dorothy edith edna eleanor elinor eliza elizabeth ella ellen elsie
    emily emma esther ethel eva eve fanny flora florence frances georgiana gertrude gladys grace
    hannah harriet hattie hatty hazel helen helena henrietta hester hilda hillary ida irene isabel
    isabella jane janet jennie jennifer jenny jessie joan joanna josephine joyce judith judy julia
    juliet karen kate katharine katherine kathleen kitty laura lillian lily linda lisa lizzie lizzy
    lois louisa louise lucretia lucy lydia mabel maggie margaret maria marian marianne marie
    marjorie martha mary matilda maud maude meg mildred minnie miriam molly nancy nell nellie nora
    olive olivia patricia pauline pearl peggy penelope phoebe phyllis polly priscilla rachel rebecca
    rosa rose ruth sally sara sarah sophia sophie susan susanna susannah sylvia theresa ursula
    victoria violet virginia winifred"""
)


def may_be_a_womans(forename: str) -> bool:
    return forename in WOMENS_FORENAMES or forename.endswith(("a", "ette", "elle", "ine", "lyn"))


# No key rests on what follows, so it may grow without a migration.
WOMENS_TITLES = (
    MAIDENS
    | WIVES
    | word_set(
        """archduchess baronin baronne comtesse contessa dona duchesse frl furstin grafin
        marchioness marquise mevrouw misses mother sra tante viscountess"""
    )
)
NOBLES = word_set(
    """archduke baron comte conte count duc duke earl freiherr furst graf lord marquess marquis
    vicomte viscount"""
)
MENS_TITLES = MISTER | RANKS | NOBLES | word_set("abbe herrn hr onkel")
EVERY_TITLE = TITLES | WOMENS_TITLES | MENS_TITLES | {"saint"}
ALSO_FORENAMES = word_set("al baron ben della dona duke earl marquis")
BY_FORENAME = word_set("czar emperor empress king pope queen saint sultan tsar")
BEFORE_FORENAME = word_set("aunt brother dame friar onkel prince princess sir sister tante uncle")
GENERATIONS = {"jr": "jr", "jun": "jr", "jnr": "jr", "junior": "jr", "fils": "jr"}
GENERATIONS |= {"sr": "sr", "sen": "sr", "snr": "sr", "senior": "sr", "pere": "sr"}
SUFFIXES = word_set("bart esq esquire fils jnr jr pere snr sr")
NO_SURNAMES = word_set("allah dieu god gott heaven lord")
EVERY_PARTICLE = PARTICLES | word_set("das dem den do dos st ste ter v vom zu zum zur")

"""English honorifics and forenames, as far as they tell people of one surname apart."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# All are folded, as in a key. Those of the first two sets are no part of a name.
MISTER = _words("mr mister monsieur herr signor senor")
OFFICES = _words(
    """admiral adm alderman ald archbishop attorney bishop brig capt captain cardinal chairman
    chancellor col colonel commissioner commodore congressman constable corporal deacon detective
    doctor dr gen general gov governor hon honorable honourable inspector judge lieut lieutenant
    lord lt maj major marshal mayor pres president prof professor rabbi rep representative rev revd
    reverend rt sec secretary sen senator sergeant sergt sgt sheriff squire"""
)
MAIDENS = _words("miss ms mlle mademoiselle fraulein signorina senorita aunt dame sister")
WIVES = _words(  # may be followed by the husband's name
    """mrs mistress madam madame mme frau signora senora lady widow baroness countess duchess
    queen princess empress"""
)
RANKS = _words("king prince emperor pope czar tsar sultan sir uncle master father brother friar")
TITLES = MISTER | OFFICES | MAIDENS | WIVES | RANKS
ABBREVIATED = _words(
    """adm ald brig capt col dr gen gov hon lieut lt maj mlle mme mr mrs ms pres prof rep rev revd
    rt sec sen sergt sgt"""
)

PARTICLES = _words("al ben bin d da de del della der des di du el la le mac mc o saint ten van von")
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
WOMENS_FORENAMES = _words(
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
    | _words(
        """archduchess baronin baronne comtesse contessa dona duchesse frl furstin grafin
        marchioness marquise mevrouw misses mother sra tante viscountess"""
    )
)
NOBLES = _words(
    """archduke baron comte conte count duc duke earl freiherr furst graf lord marquess marquis
    vicomte viscount"""
)
MENS_TITLES = MISTER | RANKS | NOBLES | _words("abbe herrn hr onkel")
EVERY_TITLE = TITLES | WOMENS_TITLES | MENS_TITLES | {"saint"}
ALSO_FORENAMES = _words("al baron ben della dona duke earl marquis")
BY_FORENAME = _words("czar emperor empress king pope queen saint sultan tsar")
BEFORE_FORENAME = _words("aunt brother dame friar onkel prince princess sir sister tante uncle")
GENERATIONS = {"jr": "jr", "jun": "jr", "jnr": "jr", "junior": "jr", "fils": "jr"}
GENERATIONS |= {"sr": "sr", "sen": "sr", "snr": "sr", "senior": "sr", "pere": "sr"}
SUFFIXES = _words("bart esq esquire fils jnr jr pere snr sr")
EVERY_PARTICLE = PARTICLES | _words("das dem den do dos st ste ter v vom zu zum zur")

"""The words of an organisation's name, with abbreviations and the commonest translations made alike."""

import re
from functools import lru_cache

from scholargraph.cleaning.text import fold

# Each line gives a word, and then the forms that stand for it. An indented line continues the one above.
_ALIKE = """
university univ uni universiteit universitetet universitatea universitesi universitaet universitaria
    universitario universitaire universitari universities uniwersytet univerzita univerzitet univerza
    universidade universiteti univeristy unversity univesity
institute inst instituto istituto institut instituut institutet institutul instytut institutes
hospital hosp hopital ospedale hospitals hopitaux hospitalier ziekenhuis krankenhaus hastanesi sjukhus sykehus
    ospedaliero ospedaliera hospitalario hospitalar klinikum spital szpital
center centre ctr centro centrum zentrum centers centres
department dept dep departamento departement dipartimento departament departments
faculty fac facultad faculdade faculte facolta fakultat fakultet
school sch
college coll
laboratory lab labs laboratories laboratoire laboratorio laboratorium
national natl nat nacional nazionale nationale
international int intl internacional
academy acad academia academie akademie
science sci sciences ciencia ciencias scienze
technology technol tech tecnologia technologie technologies
technical technische tecnica technicka
polytechnic polytech politecnico politecnica polytechnique politechnika
medical med medizinische medica medicine medicina medecine
research res recherche investigacion investigaciones ricerca ricerche pesquisa pesquisas
engineering engn eng
agricultural agr agric agriculture
general gen
saint st sankt
mount mt
foundation fdn fundacion fundacao fondazione fondation
association assoc
ministry minist
council consejo consiglio
california calif
estadual state
autonomous autonoma
catholic catolica cattolica catholique katholieke
pontifical pontificia
health hlth
children childrens
women womens
people peoples
mathematics math
physics phys
chemistry chem
biology biol
"""
# Each item between commas gives a city's name in ROR, which is mostly English, and then its other names.
_CITIES = """
antwerp antwerpen, athens athina, basel bale, beijing peking, belgrade beograd, bengaluru bangalore, bern
berne, braunschweig brunswick, brussels bruxelles brussel, bucharest bucuresti, chennai madras, cologne koln
koeln, copenhagen kobenhavn, florence firenze, geneva geneve genf, genoa genova, ghent gent, gothenburg
goteborg, gurgaon gurugram, hanover hannover, havana habana, kharkiv kharkov, kolkata calcutta, krakow
cracow, kyiv kiev, lisbon lisboa, lviv lvov, marrakesh marrakech, milan milano, moscow moskva, mumbai
bombay, munich munchen muenchen, mysuru mysore, naples napoli, nuremberg nurnberg nuernberg, odesa odessa,
padua padova, prague praha, puducherry pondicherry, rome roma, seville sevilla, thiruvananthapuram
trivandrum, turin torino, tiruchirappalli tiruchchirappalli trichy, venice venezia, vienna wien, warsaw
warszawa, zaragoza saragossa
"""
_COMPOUNDS = {
    "chu": "center hospital university",
    "aou": "azienda hospital university",
    "umc": "university medical center",
    **dict.fromkeys(
        "universitatsklinikum universitatsklinik universitaetsklinikum uniklinik uniklinikum "
        "universitatsspital universitetssjukhus universitetssykehus universitetshospital".split(),
        "university hospital",
    ),
}
CANONICAL = {
    form: forms[0]
    for forms in map(str.split, (*_ALIKE.replace("\n    ", " ").split("\n"), *_CITIES.split(",")))
    for form in forms
}
_STOP_WORDS = frozenset(
    "the of and for at in on de del della dell di da do dos das du des la le les l d el degli studi "
    "der die fur zu zur am und y e et i s en em".split()
)
_COMPANY = frozenset("inc ltd llc corp corporation co gmbh ag limited plc bv company".split())

UNITS = frozenset(
    "department school faculty college division section unit center institute laboratory program "
    "programme group chair clinic "
    "service graduate campus branch library".split()
)
"""Words that begin the name of a part of an organisation."""
KINDS = frozenset(
    "university hospital college institute center school academy polytechnic foundation laboratory".split()
)
"""Words that say what kind of organisation a name belongs to."""
_FIELDS_AND_FILLERS = """
drug translational diagnostic regenerative precision reproductive stem data digital sustainable integrated
national international science technology technical medical research engineering agricultural general state
health children women people ministry council association society office agency administration government
public federal central regional municipal provincial city county district first second third fourth new
advanced applied basic clinical higher high education educational studies study development management
business economics economic law art arts social human life natural nature physics physical chemistry
chemical biology biological biomedical biotechnology biochemistry biophysics mathematics mathematical
computer computing informatics information systems system materials energy environment environmental earth
marine ocean water food nutrition plant animal veterinary forest forestry cancer oncology heart cardiology
eye mental brain neuroscience neurosciences neurology psychology psychiatry surgery pediatrics pharmacy
pharmaceutical pharmacology nursing dental dentistry genetics genomics molecular cell microbiology
immunology virology pathology disease diseases control prevention infectious tropical nuclear theoretical
experimental space astronomy astrophysics geology geophysics geography ecology botany zoology history
philosophy language languages policy political innovation industry industrial mechanics mechanical
electrical electronics optics organic inorganic key teaching training community care memorial military army
defence defense affairs services affiliated normal open free catholic saint independent academic scientific
fund trust museum observatory hospital clinic north south east west northern southern eastern western
rehabilitation sport sports statistics finance design quality safety protection resources conservation
radiology imaging aging ageing metabolism diabetes epidemiology physiology anatomy sociology communication
communications software automation power transport transportation building structural civil climate global
world european american network partner one unknown private azienda
"""
COMMON = UNITS | KINDS | frozenset(_FIELDS_AND_FILLERS.split())
"""Words so general that a name made of them alone could be anywhere."""

_BREAK = re.compile(r"[,;:()\[\]/|\n，；、،؛।]|\s[-–]+\s|—|(?<=[a-z]{5})\.\s")
# Deposits often lose the space at the edge of an XML element: "Peking UniversityShenzhen", "atGeorg".
_GLUED = re.compile(r"(?:(?<=[a-z]{4})|(?<=^at)|(?<=^of)|(?<=^the)|(?<=^and))(?=[A-Z][a-z]{2})")
_UMLAUT = re.compile("(?<=[aou])e")


@lru_cache(maxsize=200_000)
def _normalised_words(written: str) -> tuple[str, ...]:
    words = fold(_GLUED.sub(" ", written).replace("'s", "s").replace("’s", "s")).split()
    words = [part for word in words for part in _COMPOUNDS.get(word, word).split()]
    return tuple(_normalised(word) for word in words if word not in _STOP_WORDS and word not in _COMPANY)


def _normalised(word: str) -> str:
    if word.startswith("univers") and 8 < len(word) < 12 and word != "universal":
        return "university"
    if word in CANONICAL:
        return CANONICAL[word]
    if word in COMMON:
        return word
    return _UMLAUT.sub("", word).replace("isation", "ization")


def words_of(text: str) -> tuple[str, ...]:
    """Return the normalised words of a name, without stop words and company suffixes."""
    return tuple(word for written in text.split() for word in _normalised_words(written))


def address_words(text: str) -> list[str]:
    """List the normalised words of a whole affiliation, part by part."""
    return [word for part in parts_of(text) for word in words_of(part)]


def parts_of(text: str) -> list[str]:
    """Split text at commas and the like."""
    return _BREAK.split(text)

"""Delphi's place codes under the names that FluView's downloads use, so that both feed one series."""

_STATES = """al Alabama, ak Alaska, az Arizona, ar Arkansas, ca California, co Colorado, ct Connecticut,
de Delaware, dc District of Columbia, fl Florida, ga Georgia, hi Hawaii, id Idaho, il Illinois, in Indiana,
ia Iowa, ks Kansas, ky Kentucky, la Louisiana, me Maine, md Maryland, ma Massachusetts, mi Michigan,
mn Minnesota, ms Mississippi, mo Missouri, mt Montana, ne Nebraska, nv Nevada, nh New Hampshire,
nj New Jersey, nm New Mexico, nc North Carolina, nd North Dakota, oh Ohio, ok Oklahoma, or Oregon,
pa Pennsylvania, ri Rhode Island, sc South Carolina, sd South Dakota, tn Tennessee, tx Texas, ut Utah,
vt Vermont, va Virginia, wa Washington, wv West Virginia, wi Wisconsin, wy Wyoming, pr Puerto Rico,
vi Virgin Islands, gu Guam, as American Samoa, mp Commonwealth of the Northern Mariana Islands"""

_DIVISIONS = """1 New England, 2 Mid-Atlantic, 3 East North Central, 4 West North Central, 5 South Atlantic,
6 East South Central, 7 West South Central, 8 Mountain, 9 Pacific"""

_NAMES = dict(entry.strip().split(" ", 1) for entry in f"{_STATES},{_DIVISIONS}".split(",")) | {
    "us": "National",
    # FluView's "New York" leaves out the city, which Delphi's "ny" includes.
    "ny_minus_nyc": "New York",
    "nyc": "New York City",
    "ny": "New York with New York City",
}


def fluview_name(level: str, code: str) -> str:
    if level == "hhs":
        return f"Region {code.removeprefix('hhs')}"
    return _NAMES.get(code.lower().removeprefix("cen"), code)

"""From the revisions of an outbreak article to dated series of cases, deaths and hospitalisations."""

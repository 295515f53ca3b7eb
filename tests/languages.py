"""A long paragraph in each of some languages."""

ENGLISH = (
    "The harbour master of Whitby wrote to Edmund Harker that the coal had been delayed by fog, "
    "and that he could not promise it before the end of the month. He added that the crew were in "
    "good health, that the mate had gone ashore at Hull to see his mother, and that the owners "
    "would have a full account of the voyage by the next post."
)
GERMAN = (
    "Lieber Herr Kollege, ich danke Ihnen für Ihren Brief aus Wien, den ich gestern erhalten habe. "
    "Die Handschrift, nach der Sie fragen, liegt nicht mehr bei uns, sondern wurde im vorigen "
    "Jahre an Ottilie Brandner nach Graz ausgeliehen. Sobald sie zurückkommt, lasse ich die ersten "
    "Blätter für Sie abschreiben und schicke sie Ihnen mit der nächsten Post."
)
FRENCH = (
    "Le maire de Honfleur a reçu hier une lettre d'Angleterre, dans laquelle Lucie Varenne annonce "
    "que le navire est arrivé sans dommage. Elle ajoute que les marchandises seront vendues avant "
    "la fin du mois, que l'équipage se porte bien, et qu'elle compte revenir par le premier bateau "
    "dès que les comptes auront été réglés avec les négociants de la ville."
)
CHINESE = "王小明昨天从北京坐火车到上海，在图书馆里读了一整天的旧报纸。"

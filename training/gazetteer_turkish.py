"""Turkish names that the gazetteer's source lacks, by Who's On First id. They are model-made.

The first is the main name. One that another village has too, such as Tatlısu, is asked about. Left
out are those of well-known towns in Turkey, such as Çanakkale, which would link items wrongly.
"""

TURKISH_NAMES = {
    101803483: "Akıncılar; Lurucina",  # Louroukina
    101804667: "Kandu",  # Kantou
    101804671: "Düzkaya; Evdim",  # Avdimou
    101849063: "Çayönü",  # Paramali
    101849065: "Gökağaç",  # Alektora
    101875273: "Bağlarbaşı; Malya",  # Malia
    101756193: "Mutluyaka",  # Mouttagiaka
    101849035: "Beşevler",  # Pentakomo
    101848993: "Tatlısu",  # Mari
    101803559: "Alaniçi",  # Klavdia
    101803555: "Cevizli",  # Kivisili
    101848989: "Ötüken",  # Menogeia
    101804623: "Aleminyo",  # Alaminos
    101803397: "Dereliköy",  # Potamia
    101848945: "Aydoğan",  # Stavrokonnou
    101848981: "Dağaşan; Vretça",  # Vretsia
    101804557: "Ovalık",  # Timi
    101875215: "Altıncık; Hirsofu",  # Chrysochou
    101804621: "Karaağaç",  # Pelathousa
    101850159: "Yakacık",  # Makounta
    101875219: "Yayla",  # Gialia
    101875233: "Beşiktepe",  # Melandra
    101850149: "Görmeli",  # Anadiou
    101850163: "Kuşluca",  # Sarama
    101875199: "Dereboyu",  # Evretou
    101804613: "Çakırlar",  # Tera
    101848933: "Susuz",  # Souskiou
    101848971: "Akkargı",  # Pitargou
    101848961: "Gökçebel",  # Faleia
    101848983: "Bozalan",  # Lapithiou
    101848975: "Uluçam",  # Maronas
    101803565: "Esendağ",  # Petrofani
    101803537: "Yıldırım",  # Kellia
    101804555: "Yeşilova",  # Mandria
    101803567: "Vuda",  # Kalo Chorio
    101875179: "Esentepe",  # Agios Nikolaos
    101875171: "Kavaklı",  # Agios Georgios
    101804669: "Çeliktaş",  # Prastio
    101875259: "Mersinlik",  # Agios Thomas
    101846005: "Arpalık",  # Agios Sozomenos
    1125862723: "Yolüstü",  # Koloni
    101875105: "Günebakan",  # Ammadies
    101803253: "Serdarlı; Çatoz",  # Kiados
    101756123: "Beylerbeyi",  # Belapais
    101758477: "Yukarı Dikmen",  # Pano Dikomo
    101758479: "Aşağı Dikmen",  # Kato Dikomo
    101803259: "Ergenekon",  # Agios Chariton
    101803281: "Yarköy",  # Agios Ilias
    101803327: "Yeşilköy",  # Agios Andronikos
    1276237905: "Sipahi",  # Agia Trias
    101838583: "Minareliköy",  # Neo Chorio
    101838581: "Demirhan",  # Trachoni
    101803223: "Dörtyol",  # Prastio
    101803197: "Aygün",  # Agios Georgios
    101838595: "Yukarı Bostancı",  # Pano Zodeia
    101875141: "Gaziler",  # Pyrogi
    101756129: "Karakum",  # Karakoumi
}

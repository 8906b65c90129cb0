def test_from_a_table_to_a_map_and_a_public_name(command, tmp_path):
    (table := tmp_path / "table.csv").write_text(
        "file,title,performer,place,date\n"
        "1.wav,Νανούρισμα,Ayşe Hanım,Dipkarpaz,1968\n"
        "2.wav,Νανούρισμα,Ayşe Hanım (ses),Άγιος Θεόδωρος,1970\n"
        "3.wav,Νανούρισμα,Ayşe H.,Πάφος,1985\n",
        "utf-8",
    )
    imported = command("metadata", "import", table, "--keep-unmatched")
    assert "several places: Άγιος Θεόδωρος" in imported.stderr
    assert "km from Larnaca" in command("places", "questions").stdout
    command("places", "link", "Άγιος Θεόδωρος", "Çayırova")
    figure = tmp_path / "map.svg"
    asked = ("nanourisma", "--where", "date=before 1974", "--plot", figure, "--json")
    places = command("map", *asked).json[0]["places"]
    assert [each["turkish"] for each in places] == ["Çayırova", "Dipkarpaz"]
    assert "Dipkarpaz" in figure.read_text("utf-8")

    command("people", "merge", "Ayşe Hanım", "Ayşe H.")
    assert "(none)" in command("people", "edit", "Ayşe H.", "--anonymous").stdout
    assert "in public: no name" in command("people", "list").stdout
    command("export", "dublin-core", tmp_path / "dc.xml", "--restricted")
    assert "Ayşe" not in (tmp_path / "dc.xml").read_text("utf-8")
    assert "no person has" in command("people", "show", "Nobody", status=1).stderr

//! A corpus and a KG that spell their ids differently.

use super::*;

fn genes_and_species(folder: &Folder) -> Inputs {
    let mentions = [("1", "Gene"), ("2", "Gene"), ("GENE:3", "Gene"), ("2", "Species"), ("MESH:D1", "Disease")];
    let corpus = folder.file("c.jsonl", json_line(&mentions) + &json_line(&[("1", "Gene"), ("9", "Species")]));
    folder.kg("kg.tsv", "GENE:1\tr\tMESH:D1\nGENE:2\tr\tGENE:3\n").with_corpus(corpus)
}

#[test]
fn a_missing_prefix_is_named_for_genes_and_not_for_species() {
    let summary = genes_and_species(&Folder::new()).check().unwrap().summary();
    assert_says(
        &summary,
        &["Gene 25.0%", "Disease 100.0%", "`id_prefixes` Gene=GENE:", "Gene and Species are bare numbers"],
    );
    assert!(!summary.contains("Species=GENE:"));
}

#[test]
fn with_the_prefix_genes_match_and_no_species_becomes_one() {
    let folder = Folder::new();
    let (records, reading) = read(&genes_and_species(&folder).with_id_prefix("gene", "GENE:"));
    assert_eq!(records.sentences[0], "xxxxx {x=GENE:1} {x=GENE:2} {x=GENE:3} {x=2} {x=MESH:D1}");
    assert_says(reading.summary(), &["Gene 100.0%", "Species 0.0%"]);
    assert_eq!(reading.hints, [""; 0]);
    assert_says(read(&genes_and_species(&folder).with_id_prefix("Genes", "G:")).1.summary(), &["which no mention has"]);
}

#[test]
fn types_and_sentences_that_the_kg_cannot_use_can_be_left_out() {
    let folder = Folder::new();
    let inputs = genes_and_species(&folder).with_id_prefix("Gene", "GENE:").with_skipped_type("Species");
    assert_eq!(read(&inputs).0.sentences[1], "xx {x=GENE:1}");
    let (records, reading) = read(&inputs.with_known_only(true));
    assert_eq!(records.sentences.len(), 1);
    assert_says(reading.summary(), &["two of the KG's entities: 1"]);
}

#[test]
fn no_shared_id_is_an_error_that_shows_one_from_each() {
    let folder = Folder::new();
    let with = |id| folder.kg("kg.tsv", "m.03\tr\tm.04\n").with_corpus(folder.file("c.jsonl", json_line(&[(id, "T")])));
    assert_refused(&with("/guid/9202"), &["no id is shared", "\"m.03\"", "\"/guid/9202\"", "`id_maps`"]);
    let map = folder.file("map.csv", "from,to\n/guid/9202,m.04\n");
    assert_eq!(read(&with("/guid/9202").with_id_map(map)).0.sentences, ["x {x=m.04}"]);
    assert_refused(&with("/m/04"), &["`id_replacements` /m/=m."]);
    assert_eq!(read(&with("/m/04").with_id_replacement("/m/", "m.")).0.sentences, ["x {x=m.04}"]);
}

#[test]
fn an_id_map_that_contradicts_itself_or_is_empty_is_refused() {
    let folder = Folder::new();
    let with = |text| Inputs::default().with_id_map(folder.file("map.tsv", text));
    assert_refused(&with("a\tb\na\tb\na\tc\n"), &["map.tsv:3:", "both \"b\" and \"c\""]);
    assert_refused(&with(""), &["map.tsv:1:", "no ids"]);
}

#[test]
fn no_hint_advises_a_setting_that_would_make_the_match_worse() {
    let folder = Folder::new();
    let kg = "drug:1\tr\tdrug:2\nMESH:D1\tr\tD2\nMESH:D3\tr\tD2\nNCBIGene:7\tr\tNCBIGene:8\nold:X\tr\tnew:Y\n";
    let advice = |mentions: &[(&str, &str)]| {
        let corpus = folder.file("c.jsonl", json_line(&[&[("D2", "Ill")], mentions].concat()));
        let hints = folder.kg("kg.tsv", kg).with_corpus(corpus).check().unwrap().hints;
        hints.iter().filter_map(|hint| Some(hint.split_once("; pass ")?.1.into())).collect::<Vec<String>>()
    };
    // Numbers that agree by chance.
    assert_eq!(advice(&[("drug:1", "T"), ("symptom:1", "T"), ("symptom:2", "T")]), [""; 0]);
    assert_eq!(advice(&[("7", "Species"), ("8", "Species")]), [""; 0]);
    // Ids that match now, and would not after the change.
    assert_eq!(advice(&[("D1", "Ill"), ("D3", "Ill")]), [""; 0]);
    assert_eq!(advice(&[("old:X", "T"), ("old:Y", "U")]), [""; 0]);

    assert_eq!(advice(&[("D1", "Drug")]), ["`id_prefixes` Drug=MESH:"]);
    assert_eq!(advice(&[("GeneID:7", "T")]), ["`id_replacements` GeneID:=NCBIGene:"]);
}

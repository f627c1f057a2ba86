use std::fs;

use super::FactFormat;
use crate::data::Fact;
use crate::formats::read_facts;
use crate::infer::Accepted;

fn accepted(head: &str, relation: &str) -> Accepted {
    Accepted {
        fact: Fact::new(head, relation, "D:7"),
        head_name: "Zoëol".into(),
        relation_name: "treats".into(),
        tail_name: "gout".into(),
        head_type: Some("Chemical".into()),
        tail_type: None,
        sentence: Some("Zoëol, \"a drug\",\teased gout.".into()),
        source: Some("PMID:1".into()),
        score: Some(0.75),
        date: Some("2027-01-02T10:00:00Z".into()),
    }
}

fn saved(format: FactFormat) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    format.save(&[accepted("C:1", "R:1")], folder.path().join("new")).unwrap();
    format.files(folder.path().join("new")).iter().map(|file| fs::read_to_string(file).unwrap()).collect()
}

#[test]
fn neo4j_gets_nodes_and_relationships_with_typed_properties() {
    let relationships = r#":START_ID,:TYPE,:END_ID,sentence,source,score:double,date:datetime
C:1,R:1,D:7,"Zoëol, ""a drug"",\teased gout.",PMID:1,0.750000,2027-01-02T10:00:00Z
"#;
    assert_eq!(
        saved(FactFormat::Neo4j),
        ["id:ID,name,:LABEL\nC:1,Zoëol,Entity;Chemical\nD:7,gout,Entity\n", relationships]
    );
}

#[test]
fn kgx_gets_biolinks_categories_and_columns() {
    let files = saved(FactFormat::Kgx);
    assert_eq!(files[0], "id\tname\tcategory\nC:1\tZoëol\tbiolink:ChemicalEntity\nD:7\tgout\tbiolink:NamedThing\n");
    let rows = Vec::from_iter(files[1].lines().map(|line| Vec::from_iter(line.split('\t'))));
    assert_eq!(rows[0].len(), rows[1].len());
    assert_eq!(rows[1][1..7], ["C:1", "R:1", "D:7", r#"Zoëol, "a drug",\teased gout."#, "PMID:1", "0.750000"]);
}

#[test]
fn odd_ids_come_back_from_the_table_as_they_were() {
    let odd = ["=1+1", "-1", "@a", "'-1", "'a", "# a", "##a", "a,\"b\";", "a|b"];
    let (facts, folder) = (Vec::from_iter(odd.map(|id| accepted(id, id))), tempfile::tempdir().unwrap());
    let path = folder.path().join("new.tsv");
    FactFormat::Tsv.save(&facts, &path).unwrap();
    assert!(!fs::read_to_string(&path).unwrap().contains("\n="));
    assert_eq!(read_facts(&path, None).unwrap(), Vec::from_iter(facts.into_iter().map(|accepted| accepted.fact)));
}

#[cfg(feature = "rdf")]
#[test]
fn rdf_has_the_fact_its_statement_and_the_names() {
    let text = saved(FactFormat::NTriples(Default::default())).remove(0);
    let triples = Vec::from_iter(oxttl::NTriplesParser::new().for_slice(&text).map(Result::unwrap));
    assert_eq!(triples[0].to_string(), "<urn:ugre:C:1> <urn:ugre:R:1> <urn:ugre:D:7>");
    let values = triples.iter().filter_map(|triple| match &triple.object {
        oxrdf::Term::Literal(literal) => Some(literal.value()),
        _ => None,
    });
    let expected = ["Zoëol, \"a drug\",\teased gout.", "PMID:1", "0.75", "2027-01-02T10:00:00Z", "Zoëol", "gout"];
    assert_eq!(Vec::from_iter(values), expected);
}

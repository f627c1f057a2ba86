//! What plain text is linked with, gathered while the knowledge graph and the names are read.

use hashbrown::HashMap;

use super::ids::words_of_iri;
use crate::Result;
use crate::data::{Fact, Interner, Linker, Name, Spelling};

#[derive(Default)]
pub(crate) struct Linking {
    pub names: Vec<Name>,
    entities: Interner,
    relations: Interner,
    facts: Vec<[u32; 3]>,
}

impl Linking {
    pub fn new(names: Vec<Name>) -> Self {
        Self { names, ..Self::default() }
    }

    pub fn fact(&mut self, fact: &Fact) {
        let [head, tail] = [&fact.head, &fact.tail].map(|id| self.entities.intern(id));
        self.facts.push([head, self.relations.intern(&fact.relation), tail]);
    }

    /// Its id as a name for each entity that has none. If most have names that are not their ids, the ids are codes.
    pub fn ids_as_names(&self) -> Vec<Name> {
        let (mut is_code, mut buffers) = (HashMap::new(), [Spelling::default(), Spelling::default()]);
        for Name { id, name } in &self.names {
            if let Some(entity) = self.entities.get(id) {
                buffers
                    .iter_mut()
                    .zip([name_of_id(id).as_deref().unwrap_or_default(), name])
                    .for_each(|(it, text)| it.read(text));
                *is_code.entry(entity).or_insert(true) &= buffers[0].whole() != buffers[1].whole();
            }
        }
        if 2 * is_code.values().filter(|&&is_code| is_code).count() > self.entities.strings.len() {
            return Vec::new();
        }
        let unnamed = self.entities.strings.iter().zip(0..).filter(|(_, entity)| !is_code.contains_key(entity));
        unnamed.filter_map(|(id, _)| Some(Name { id: id.into(), name: name_of_id(id)? })).collect()
    }

    /// `None` if there are no names.
    pub fn into_linker(self) -> Result<Option<Linker>> {
        let parts = [&self.entities, &self.relations, &self.entities];
        let facts = self.facts.iter().map(|fact| std::array::from_fn(|at| parts[at].strings.get(fact[at] as usize)));
        (!self.names.is_empty()).then(|| Ok(Linker::new(self.names)?.with_facts(facts))).transpose()
    }
}

/// "Mercury" for `dbr:Mercury_(planet)`, and `None` for a number or a code such as `MESH:D003920`.
fn name_of_id(id: &str) -> Option<String> {
    let local = match id.split_once(':') {
        _ if id.contains("://") && !id.contains('_') => words_of_iri(id),
        _ if id.contains("://") => id.rsplit(['/', '#']).next()?.into(),
        Some((prefix, rest)) if prefix.bytes().all(|byte| byte.is_ascii_alphabetic()) && !id.contains(' ') => {
            rest.into()
        }
        _ => id.into(),
    };
    let plain = local.split_once("_(").map_or(&*local, |(name, _)| name).replace('_', " ");
    let is_code = local != id && plain.bytes().filter(u8::is_ascii_digit).count() * 2 >= plain.len();
    (plain.contains(char::is_alphabetic) && !is_code).then_some(plain)
}

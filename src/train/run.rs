//! A whole run: each member in turn, from its first weights or from a checkpoint.

use std::sync::Arc;

use burn::module::{Param, ParamId};
use burn::prelude::*;

use super::checkpoint::State;
use super::course::Members;
use super::epoch::Run;
use super::resident::Resident;
use super::tutor::Tutor;
use super::{Curriculum, Event, Loader, Observer, fingerprint};
use crate::bag::Dataset;
use crate::data::Seed;
use crate::extractor::FineTuned;
use crate::model::{Architecture, TransformerReader};
use crate::store::{Manifest, Shared, VisitParameter, map_parameters};
use crate::{AdapterKind, Error, Extractor, Result};

/// The most steps that are prepared at once.
const MOST_AHEAD: usize = 8;

impl Curriculum {
    /// Trains a model of `architecture` on `dataset`, on the threads of the current rayon pool.
    pub fn train<A: Architecture>(
        &self,
        architecture: &A,
        dataset: &Dataset,
        device: &Device,
        observer: &mut dyn Observer,
    ) -> Result<Extractor<A>> {
        // Inside the pool, where handing work to another thread needs no system call.
        rayon::scope(|_| train(self, architecture, None, dataset, device, observer))
    }

    /// Trains further from the weights of an `earlier` model, whose architecture and vocabulary stay. The dataset
    /// must have the same relations, and the curriculum as many members.
    pub fn train_from<A: Architecture>(
        &self,
        earlier: &Extractor<A>,
        dataset: &Dataset,
        device: &Device,
        observer: &mut dyn Observer,
    ) -> Result<Extractor<A>> {
        let embeds_kg = earlier.retriever().needs.facts_per_bag > 0;
        let same_kg = !embeds_kg || earlier.graph().relations().eq(dataset.graph.relations());
        if !(same_kg && earlier.relations() == dataset.relations && earlier.members().len() == self.members) {
            return Err(Error::Config("the earlier model has other relations, or another number of members".into()));
        }
        rayon::scope(|_| train(self, earlier.architecture(), Some(earlier), dataset, device, observer))
    }
}

fn train<A: Architecture>(
    curriculum: &Curriculum,
    architecture: &A,
    earlier: Option<&Extractor<A>>,
    dataset: &Dataset,
    device: &Device,
    observer: &mut dyn Observer,
) -> Result<Extractor<A>> {
    curriculum.check()?;
    let (mut fingerprint, start) = (fingerprint(curriculum, architecture, dataset), earlier.map(Extractor::weights));
    fingerprint.extend(start.as_ref().map(|start| ("the earlier model".into(), format!("#{:x}", start.blob().hash()))));
    let resumed = curriculum.checkpoints.as_deref().filter(|folder| Manifest::Checkpoint.exists(folder));
    resumed.map(|folder| Manifest::Checkpoint.require_same(folder, &fingerprint)).transpose()?;
    let (seed, earlier) = (curriculum.seed, earlier.map(Extractor::trained));
    let mut loader = Loader::for_members(architecture, dataset, seed, device, curriculum.members, earlier)?;
    loader.description.fingerprint = fingerprint;
    Event::Note(&loader.summary()).tell(observer)?;

    let (plain, tracked) = (device.clone().without_autodiff(), device.clone().autodiff());
    let tutor = curriculum.fine_tuning.as_ref().map(|settings| Tutor::new(settings, &loader)).transpose()?;
    let pupil = tutor.as_ref().zip(curriculum.fine_tuning.as_ref()).map(|(tutor, settings)| {
        let (own, encoder) = (tutor.curriculum(curriculum), settings.encoder.transformer(&tracked)?);
        let reader =
            Ready::new(&own, false).apply(TransformerReader::new(encoder, loader.blueprint(), own.seed, &tracked))?;
        Event::Note(&tutor.estimate(&reader, &own)).tell(observer)?;
        Ok((tutor, own, reader, settings.encoder.tokenizer()))
    });
    let (pupil, mut ready) = (pupil.transpose()?, Ready::new(curriculum, start.is_none()));
    let mut fresh = |member: usize| {
        let model = architecture.init(loader.blueprint(), seed.named("weights").at(member as u64), &tracked)?;
        let mut model = crate::device::require_room(model, device)?;
        if let Some(start) = &start {
            let filled = start.fill(&format!("member{member}"), model, &mut Shared::default());
            model = filled.map_err(|cause| Error::Config(format!("the earlier model {cause}")))?;
        }
        ready.apply(model)
    };
    let (manifest, fingerprint) = (Manifest::Checkpoint, &loader.description.fingerprint);
    let mut state = State::resumed(manifest, curriculum, fingerprint, || fresh(0), &plain)?;
    let (batcher, on_gpu) = (loader.batcher(), AdapterKind::of(device).is_some());
    let resident = on_gpu.then(|| Resident::new(&batcher, &plain)).flatten();
    let ahead = if on_gpu { rayon::current_num_threads().min(MOST_AHEAD) } else { 1 };
    let course = &Members { loader: &loader, batcher: &batcher, resident: resident.as_ref() };
    let members = loop {
        let State { finished: mut members, model, best, .. } =
            Run { curriculum, course, manifest, fingerprint, ahead, observer }.finish(state)?;
        members.push(best.unwrap_or_else(|| model.valid().into()));
        if members.len() == curriculum.members {
            break Vec::from_iter(members.into_iter().map(|member| member.model));
        }
        let model = fresh(members.len())?;
        state = State::new(members, model, curriculum);
    };
    let tuned = pupil.map(|(course, own, reader, tokenizer)| {
        let (manifest, curriculum, mut reader) = (Manifest::Tuning, &own, Some(reader));
        // A clone would keep the weights from being updated in place.
        let fresh = || reader.take().ok_or_else(|| Error::Config("a transformer has one member".into()));
        let state = State::resumed(manifest, curriculum, fingerprint, fresh, &plain)?;
        let state = Run { curriculum, course, manifest, fingerprint, ahead, observer }.finish(state)?;
        Ok(Arc::new(FineTuned::new(state.model.valid(), tokenizer.clone())))
    });
    let tuned = tuned.transpose()?.or_else(|| earlier?.transformer.clone());
    let extractor = loader.finish(members, tuned, dataset, curriculum.calibrate, observer)?;
    extractor.caveat().map(|caveat| Event::Note(&caveat.to_string()).tell(observer)).transpose()?;
    Ok(extractor)
}

/// Readies a new member's parameters: frozen ones become the first member's, and each gets an id that a resumed run
/// will give it too, since Burn's optimisers keep their state by id.
struct Ready<'a> {
    curriculum: &'a Curriculum,
    /// `None` where the members come from an earlier model, and each keeps its own.
    frozen: Option<Shared>,
    /// Whether each of the curriculum's groups has a parameter.
    found: Vec<bool>,
}

impl<'a> Ready<'a> {
    fn new(curriculum: &'a Curriculum, shares: bool) -> Self {
        Self { curriculum, frozen: shares.then(Shared::default), found: vec![false; curriculum.groups.len()] }
    }

    fn apply<M: Module>(&mut self, model: M) -> Result<M> {
        let model = map_parameters(model, "", self);
        match self.found.iter().position(|found| !found) {
            Some(at) => Err(Error::Config(format!("the group {:?} has no parameter", self.curriculum.groups[at].0))),
            None => Ok(model),
        }
    }
}

impl VisitParameter for Ready<'_> {
    fn visit<const D: usize>(&mut self, name: String, mut param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        param.id = ParamId::from(Seed(0).named(&name).0);
        self.curriculum.group_of(&name).inspect(|&group| self.found[group] = true);
        let frozen = (self.curriculum.factor_of(&name) == 0.0).then(|| param.clone().set_require_grad(false));
        match &mut self.frozen {
            Some(shared) => shared.first(&name, frozen),
            None => frozen,
        }
        .unwrap_or(param)
    }
}

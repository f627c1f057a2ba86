//! A whole run: each member in turn, from its first weights or from a checkpoint.

use burn::module::{Param, ParamId};
use burn::prelude::*;

use super::checkpoint::State;
use super::epoch::Run;
use super::resident::Resident;
use super::{Curriculum, Event, Loader, Observer, fingerprint};
use crate::bag::Dataset;
use crate::data::Seed;
use crate::model::Architecture;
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
    let mut ready = Ready {
        curriculum,
        frozen: start.is_none().then(Shared::default),
        found: vec![false; curriculum.groups.len()],
    };
    let mut fresh = |member: usize| {
        let model = architecture.init(loader.blueprint(), seed.named("weights").at(member as u64), &tracked)?;
        let mut model = crate::device::require_room(model, device)?;
        if let Some(start) = &start {
            let filled = start.fill(&format!("member{member}"), model, &mut Shared::default());
            model = filled.map_err(|cause| Error::Config(format!("the earlier model {cause}")))?;
        }
        let model = map_parameters(model, "", &mut ready);
        match ready.found.iter().position(|found| !found) {
            Some(at) => Err(Error::Config(format!("the group {:?} has no parameter", curriculum.groups[at].0))),
            None => Ok(model),
        }
    };
    let mut state = match resumed {
        Some(folder) => State::load(folder, curriculum, || fresh(0), &plain)?,
        None => State::new(Vec::new(), fresh(0)?, curriculum),
    };
    let (batcher, on_gpu) = (loader.batcher(), AdapterKind::of(device).is_some());
    let resident = on_gpu.then(|| Resident::new(&batcher, &plain)).flatten();
    let ahead = if on_gpu { rayon::current_num_threads().min(MOST_AHEAD) } else { 1 };
    let mut run = Run { curriculum, loader: &loader, batcher: &batcher, resident: resident.as_ref(), ahead, observer };
    let members = loop {
        let mut schedule = curriculum.schedule.clone().map(|labelled| labelled.1);
        schedule.iter_mut().for_each(|schedule| (0..state.position.steps).for_each(|_| _ = schedule.step()));
        while let Some(stage) = run.next_stage(&mut state) {
            state = run.epoch(state, stage, &mut schedule)?;
        }
        let mut members = state.finished;
        members.push(state.best.unwrap_or_else(|| state.model.valid().into()));
        if members.len() == curriculum.members {
            break Vec::from_iter(members.into_iter().map(|member| member.model));
        }
        let model = fresh(members.len())?;
        state = State::new(members, model, curriculum);
    };
    let extractor = loader.finish(members, dataset, curriculum.calibrate)?;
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

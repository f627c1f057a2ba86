//! The kernel for the maximum over a path's hops.

use std::sync::Arc;

use pulp::Simd;
use rayon::prelude::*;

use super::vector::{add_scaled, for_each, load, rows_per_task, store};
use super::{Kernel, Matrix, Pass};
use crate::ops::max_over_hops::MaxOverHops;

impl Kernel<2> for MaxOverHops {
    /// For each element of the output, the place of the hop that won it.
    type Saved = Arc<Vec<f32>>;

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, [hops, places]: [Matrix; 2], output: &mut [f32], tracked: bool) -> Self::Saved {
        let (width, rows) = (hops.width, rows_per_task(hops.width));
        // With no backward pass to come, each task gets one value of it and writes nothing.
        let (kept, tasks) = (if tracked { rows * width } else { 1 }, self.items.len().div_ceil(rows));
        let mut winners = vec![0.0; tasks * kept];
        for_each(
            simd,
            output.par_chunks_mut(rows * width).zip(winners.par_chunks_mut(kept)).enumerate(),
            #[inline(always)]
            |(task, (output, winners))| {
                let mut sources = Vec::new();
                for row in 0..output.len() / width {
                    let item = self.items[task * rows + row].iter().enumerate();
                    sources.clear();
                    sources.extend(
                        item.map(|(place, &hop)| (hops.row(hop as usize), places.row(place.min(places.rows - 1)))),
                    );
                    // A row's last vector spills into the next row, which then overwrites it.
                    for at in (0..width).step_by(S::F32_LANES) {
                        let (mut best, mut won, mut place) =
                            (simd.splat_f32s(f32::NEG_INFINITY), simd.splat_f32s(0.0), simd.splat_f32s(0.0));
                        for (hop, offset) in &sources {
                            let value = simd.add_f32s(load(simd, hop, at as isize), load(simd, offset, at as isize));
                            let wins = simd.greater_than_f32s(value, best);
                            (best, won) = (simd.select_f32s(wins, value, best), simd.select_f32s(wins, place, won));
                            place = simd.add_f32s(place, simd.splat_f32s(1.0));
                        }
                        store(simd, output, row * width + at, best);
                        if tracked {
                            store(simd, winners, row * width + at, won);
                        }
                    }
                }
                self.activation.apply(output);
            },
        );
        Arc::new(winners)
    }

    /// Each task owns a stretch of hops and sums what their uses send back, so no two write the same row.
    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, pass: Pass<2, Self::Saved>, [d_hops, d_places]: [&mut [f32]; 2]) {
        let [hops, places] = pass.inputs;
        let uses = self.uses(hops.rows, |hop, _| hop);
        let (width, rows, zero) = (hops.width, rows_per_task(hops.width), simd.splat_f32s(0.0));
        let vectors = width.div_ceil(S::F32_LANES);
        let winners = Matrix { values: pass.saved, ..pass.output };
        let mut partial = vec![zero; hops.rows.div_ceil(rows) * places.rows * vectors];
        for_each(
            simd,
            d_hops.par_chunks_mut(rows * width).zip(partial.par_chunks_mut(places.rows * vectors)).enumerate(),
            #[inline(always)]
            |(task, (d_hops, d_places))| {
                let mut sums = vec![zero; vectors];
                for (row, d_hop) in d_hops.chunks_exact_mut(width).enumerate() {
                    for &[item, place] in &uses[task * rows + row] {
                        let [gradient, output, winners] =
                            [pass.gradient, pass.output, winners].map(|matrix| matrix.row(item as usize));
                        let d_place = &mut d_places[(place as usize).min(places.rows - 1) * vectors..];
                        for (vector, (sum, d_place)) in sums.iter_mut().zip(d_place).enumerate() {
                            let at = (vector * S::F32_LANES) as isize;
                            let inner =
                                self.activation.backward(simd, load(simd, gradient, at), load(simd, output, at));
                            let won = simd.equal_f32s(load(simd, winners, at), simd.splat_f32s(place as f32));
                            let share = simd.select_f32s(won, inner, zero);
                            (*sum, *d_place) = (simd.add_f32s(*sum, share), simd.add_f32s(*d_place, share));
                        }
                    }
                    for (vector, sum) in sums.iter_mut().enumerate() {
                        store(simd, d_hop, vector * S::F32_LANES, std::mem::replace(sum, zero));
                    }
                }
            },
        );
        for (row, partial) in partial.chunks_exact(vectors).enumerate() {
            add_scaled(
                simd,
                &mut d_places[row % places.rows * width..][..width],
                1.0,
                &bytemuck::cast_slice(partial)[..width],
            );
        }
    }
}

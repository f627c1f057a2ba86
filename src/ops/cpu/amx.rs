//! Products of matrices on Intel's matrix units (AMX), whose factors are bfloat16 and whose sums are 32-bit floats.
//!
//! As in [`product`](super::product), an element's sum depends neither on the other rows nor on the threads.

#![allow(unsafe_code, reason = "stable Rust reaches these units only through assembly")]

use std::arch::asm;
use std::arch::x86_64::{__cpuid_count, __m512i};
use std::sync::OnceLock;

use pulp::x86::V4;
use pulp::{Arch, cast};
use rayon::prelude::*;

use super::Matrix;
use super::product::Factor;
use super::vector::{for_each, load, map, store};

/// The rows and columns of a block of the product, which is four tiles, and how far one step goes along its sums.
const BLOCK: usize = 32;

/// 16 rows of 16 pairs of bfloat16. A pair holds places `k` and `k + 16` of a step, in both factors alike.
type Tile = [__m512i; 16];

/// A block's rows of the left factor, or its columns of the right one: two tiles for each step.
type Strip = Vec<[Tile; 2]>;

/// Proof that the processor has the units, and that Linux lets this process use them.
#[derive(Clone, Copy)]
pub struct Amx(V4);

impl Amx {
    pub fn new(arch: Arch) -> Option<Self> {
        static GRANTED: OnceLock<bool> = OnceLock::new();
        let Arch::V4(simd) = arch else { return None };
        let request = || {
            const TILES_AND_BF16: u32 = 1 << 24 | 1 << 22;
            let status: isize;
            // SAFETY: this is `arch_prctl(ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA)`, which touches no memory.
            unsafe {
                asm!("syscall", inlateout("rax") 158isize => status, in("rdi") 0x1023, in("rsi") 18,
                    lateout("rcx") _, lateout("r11") _, options(nostack));
            }
            status == 0 && __cpuid_count(7, 0).edx & TILES_AND_BF16 == TILES_AND_BF16
        };
        GRANTED.get_or_init(request).then_some(Self(simd))
    }

    /// Writes `a · b` to `output`, then calls `finish` on each stretch of rows, with the index of its first.
    #[inline(always)]
    pub fn product(self, a: Factor, b: Factor, output: &mut [f32], finish: impl Fn(usize, &mut [f32]) + Sync) {
        let [depth, width] = b.shape();
        let columns = map(
            self.0,
            width.div_ceil(BLOCK),
            #[inline(always)]
            |index| match b {
                Factor::Plain(b) => self.strip(Factor::Transposed(b), index * BLOCK, true),
                Factor::Transposed(b) => self.strip(Factor::Plain(b), index * BLOCK, true),
            },
        );
        // Each task reads all of `b`, and keeps its own strips in the second-level cache.
        let rows_per_task = BLOCK * (a.shape()[0] / 4 / BLOCK).min((1 << 13) / depth).clamp(1, 4);
        for_each(
            self.0,
            output.par_chunks_mut(rows_per_task * width).enumerate().with_max_len(1),
            #[inline(always)]
            |(task, output)| {
                let mut rows = Vec::new();
                for first in (0..output.len() / width).step_by(BLOCK) {
                    rows.push(self.strip(a, task * rows_per_task + first, false));
                }
                let mut units = Units::new(self);
                for (index, columns) in columns.iter().enumerate() {
                    for (rows, output) in rows.iter().zip(output.chunks_mut(BLOCK * width)) {
                        for (sums, output) in units.block(rows, columns).iter().zip(output.chunks_mut(width)) {
                            store(self.0, output, index * BLOCK, cast(sums[0]));
                            store(self.0, output, index * BLOCK + 16, cast(sums[1]));
                        }
                    }
                }
                drop(units);
                finish(task * rows_per_task, output);
            },
        );
    }

    /// A block of `factor`'s rows from `first` on, with zeros past its edges. In a tile that is `upright`, they are the columns.
    #[inline(always)]
    fn strip(self, factor: Factor, first: usize, upright: bool) -> Strip {
        let depth = factor.shape()[1];
        let mut strip = Vec::with_capacity(depth.div_ceil(BLOCK));
        for k in (0..depth).step_by(BLOCK) {
            let mut tiles = [[cast([0u32; 16]); 16]; 2];
            for (tile, first) in tiles.iter_mut().zip([first, first + 16]) {
                for (at, pairs) in tile.iter_mut().enumerate() {
                    *pairs = match factor {
                        Factor::Plain(matrix) => self.pairs(matrix, [first + at, k], [first + at, k + 16]),
                        Factor::Transposed(matrix) => self.pairs(matrix, [k + at, first], [k + 16 + at, first]),
                    };
                }
                if matches!(factor, Factor::Plain(_)) == upright {
                    self.transpose(tile);
                }
            }
            strip.push(tiles);
        }
        strip
    }

    /// Sixteen values from each of two places, rounded to the nearest bfloat16 and paired.
    #[inline(always)]
    fn pairs(self, matrix: Matrix, low: [usize; 2], high: [usize; 2]) -> __m512i {
        let simd = self.0.avx512f;
        let [low, high] = [self.rounded(matrix, low), self.rounded(matrix, high)];
        simd._mm512_or_si512(simd._mm512_srli_epi32::<16>(low), simd._mm512_and_si512(high, cast([0xffff_0000u32; 16])))
    }

    #[inline(always)]
    fn rounded(self, matrix: Matrix, [row, column]: [usize; 2]) -> __m512i {
        let values = if row < matrix.rows { matrix.row(row) } else { &[] };
        self.0.avx512f._mm512_add_epi32(cast(load(self.0, values, column as isize)), cast([0x8000u32; 16]))
    }

    /// Four perfect shuffles of a tile's rows transpose it.
    #[inline(always)]
    fn transpose(self, tile: &mut Tile) {
        const LOW: [u32; 16] = [0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23];
        const HIGH: [u32; 16] = [8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31];
        for _ in 0..4 {
            let before = *tile;
            for at in 0..8 {
                tile[2 * at] = self.0.avx512f._mm512_permutex2var_epi32(before[at], cast(LOW), before[at + 8]);
                tile[2 * at + 1] = self.0.avx512f._mm512_permutex2var_epi32(before[at], cast(HIGH), before[at + 8]);
            }
        }
    }
}

/// This thread's units, with all eight registers shaped as [`Tile`]s until it is dropped. A thread has one at a time.
struct Units {
    sums: [[__m512i; 2]; BLOCK],
}

impl Units {
    #[inline(always)]
    fn new(_: Amx) -> Self {
        // Palette 1, then each register's bytes in a row, then its rows.
        let mut shapes = [0u8; 64];
        shapes[0] = 1;
        for register in 0..8 {
            (shapes[16 + 2 * register], shapes[48 + register]) = (64, 16);
        }
        // SAFETY: an `Amx` proves that the instruction may run, and it reads these 64 bytes.
        unsafe { asm!("ldtilecfg [{}]", in(reg) shapes.as_ptr(), options(nostack, readonly)) };
        Self { sums: [[cast([0u32; 16]); 2]; BLOCK] }
    }

    /// The product of two strips.
    #[inline(always)]
    fn block(&mut self, rows: &Strip, columns: &Strip) -> &[[__m512i; 2]; BLOCK] {
        assert!(rows.len() == columns.len() && !rows.is_empty(), "two factors share a depth");
        // SAFETY: the registers are shaped. Each step reads the next 2,048 bytes of both strips, which have `steps`
        // such pieces. The stores write four tiles, with rows 128 bytes apart, into the 4,096 bytes of `sums`.
        unsafe {
            asm!(
                "tilezero tmm0", "tilezero tmm1", "tilezero tmm2", "tilezero tmm3",
                "2:",
                "tileloadd tmm4, [{a} + {row}]",
                "tileloadd tmm6, [{b} + {row}]",
                "tdpbf16ps tmm0, tmm4, tmm6",
                "tileloadd tmm7, [{b} + {row} + 1024]",
                "tdpbf16ps tmm1, tmm4, tmm7",
                "tileloadd tmm5, [{a} + {row} + 1024]",
                "tdpbf16ps tmm2, tmm5, tmm6",
                "tdpbf16ps tmm3, tmm5, tmm7",
                "add {a}, 2048",
                "add {b}, 2048",
                "dec {steps}",
                "jnz 2b",
                "tilestored [{sums} + {row} * 2], tmm0",
                "tilestored [{sums} + {row} * 2 + 64], tmm1",
                "tilestored [{sums} + {row} * 2 + 2048], tmm2",
                "tilestored [{sums} + {row} * 2 + 2112], tmm3",
                a = inout(reg) rows.as_ptr() => _,
                b = inout(reg) columns.as_ptr() => _,
                steps = inout(reg) rows.len() => _,
                row = in(reg) 64usize,
                sums = in(reg) self.sums.as_mut_ptr(),
                out("tmm0") _, out("tmm1") _, out("tmm2") _, out("tmm3") _,
                out("tmm4") _, out("tmm5") _, out("tmm6") _, out("tmm7") _,
                options(nostack),
            );
        }
        &self.sums
    }
}

impl Drop for Units {
    fn drop(&mut self) {
        // SAFETY: the units were in use, and nothing is left in them.
        unsafe { asm!("tilerelease", options(nostack, nomem)) };
    }
}

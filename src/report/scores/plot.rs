//! Line and bar charts as SVG. They are narrow, with the legend below, so that a phone's screen shrinks their text little.

use std::io;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::data::printable;

const WIDTH: u32 = 460;
const LEGEND_STEP: u32 = 26;
const LEGEND_CHARACTERS: usize = 38;
const FONT: (&str, u32) = ("sans-serif", 20);
/// Okabe and Ito's colours, which most colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(140, 140, 140),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(0, 70, 160),
    RGBColor(213, 94, 0),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<io::Error>>;

pub(super) struct Series<T> {
    pub name: String,
    /// Picks a colour. Once the colours are used up, they return in a paler shade.
    pub style: usize,
    pub values: Vec<T>,
}

impl<T> Series<T> {
    fn colour(&self) -> RGBAColor {
        COLOURS[self.style % COLOURS.len()].mix(1.0 / (1 + self.style / COLOURS.len()) as f64)
    }
}

/// Precision against recall. The points of a short series are marked, since the lines between them are not measured.
pub(super) fn curves(series: Vec<Series<(f64, f64)>>) -> io::Result<Option<String>> {
    svg(&series, 400, |area| {
        let mut chart = axes(area, [0.0..1.0, 0.0..1.0], ["Recall", "Precision"], 68, 6)?;
        for series in &series {
            let line = LineSeries::new(series.values.iter().copied(), series.colour().filled().stroke_width(2));
            chart.draw_series(line.point_size(if series.values.len() < 10 { 3 } else { 0 }))?;
        }
        Ok(())
    })
}

/// A horizontal bar for each series in each of `groups`. `labels` name the groups and the values.
pub(super) fn bars(groups: &[&str], labels: [&str; 2], series: Vec<Series<f64>>) -> io::Result<Option<String>> {
    let height = 200 + groups.len() as u32 * (10 + 10 * series.len() as u32);
    svg(&series, height, |area| {
        let longest = series.iter().flat_map(|series| &series.values).fold(1e-3, |a, &b| b.max(a));
        let count = groups.len() as f64;
        let mut chart = axes(area, [0.0..1.1 * longest, 0.0..count], [labels[1], labels[0]], 104, 0)?;
        let width = 0.8 / series.len() as f64;
        for (place, series) in series.iter().enumerate() {
            chart.draw_series(series.values.iter().enumerate().map(|(group, &length)| {
                let top = count - group as f64 - 0.1 - place as f64 * width;
                Rectangle::new([(0.0, top), (length, top - 0.9 * width)], series.colour().filled())
            }))?;
        }
        let style = TextStyle::from(FONT).pos(Pos::new(HPos::Right, VPos::Center));
        groups.iter().enumerate().try_for_each(|(group, name)| {
            let (x, y) = chart.backend_coord(&(0.0, count - group as f64 - 0.5));
            area.draw_text(&printable(name), &style, (x - 8, y))
        })
    })
}

/// `left` is the width that the vertical axis's labels get.
fn axes<'a, 'b>(
    area: &'a Area<'b>,
    [x, y]: [std::ops::Range<f64>; 2],
    labels: [&str; 2],
    left: u32,
    y_ticks: usize,
) -> Drawn<Chart<'a, 'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(16).margin_right(24).x_label_area_size(52).y_label_area_size(left);
    let mut chart = builder.build_cartesian_2d(x, y)?;
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(labels[0]).y_desc(labels[1]).label_style(FONT).x_labels(6).y_labels(y_ticks);
    mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).draw()?;
    Ok(chart)
}

/// Frames what `draw` draws, with a legend of `series`; `None` if they hold nothing.
fn svg<T>(series: &[Series<T>], height: u32, draw: impl FnOnce(&Area) -> Drawn) -> io::Result<Option<String>> {
    if series.iter().all(|series| series.values.is_empty()) {
        return Ok(None);
    }
    let mut text = String::new();
    let size = (WIDTH, height + LEGEND_STEP * series.len() as u32);
    let frame = |root: Area| {
        root.fill(&WHITE)?;
        let (chart, key) = root.split_vertically(height);
        draw(&chart)?;
        legend(&key, series)?;
        root.present()
    };
    frame(SVGBackend::with_string(&mut text, size).into_drawing_area()).map_err(io::Error::other)?;
    Ok(Some(text))
}

fn legend<T>(area: &Area, series: &[Series<T>]) -> Drawn {
    let style = TextStyle::from(FONT).pos(Pos::new(HPos::Left, VPos::Center));
    series.iter().zip(0..).try_for_each(|(series, place)| {
        let (y, mut name) = ((2 * place + 1) * LEGEND_STEP as i32 / 2, printable(&series.name).into_owned());
        if let Some((end, _)) = name.char_indices().nth(LEGEND_CHARACTERS) {
            name.replace_range(end.., "…");
        }
        area.draw(&Rectangle::new([(10, y - 4), (36, y + 4)], series.colour().filled()))?;
        area.draw_text(&name, &style, (44, y))
    })
}

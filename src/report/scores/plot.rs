//! Line and bar charts as SVG. The legend stands beside a chart, so it can hide nothing.

use std::io;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::data::printable;

const CHART_WIDTH: u32 = 640;
const LEGEND_WIDTH: u32 = 340;
const LEGEND_STEP: u32 = 26;
const LEGEND_CHARACTERS: usize = 38;
const FONT: (&str, u32) = ("sans-serif", 17);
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
    svg(&series, 460, |area| {
        let mut chart = axes(area, [0.0..1.0, 0.0..1.0], ["Recall", "Precision"], 11)?;
        for series in &series {
            let line = LineSeries::new(series.values.iter().copied(), series.colour().filled().stroke_width(2));
            chart.draw_series(line.point_size(if series.values.len() < 10 { 3 } else { 0 }))?;
        }
        Ok(())
    })
}

/// A bar for each series in each of `groups`. `labels` name the two axes.
pub(super) fn bars(groups: &[&str], labels: [&str; 2], series: Vec<Series<f64>>) -> io::Result<Option<String>> {
    svg(&series, 340, |area| {
        let tallest = series.iter().flat_map(|series| &series.values).fold(1e-3, |a, &b| b.max(a));
        let mut chart = axes(area, [0.0..groups.len() as f64, 0.0..1.1 * tallest], labels, 0)?;
        let width = 0.8 / series.len() as f64;
        for (place, series) in series.iter().enumerate() {
            chart.draw_series(series.values.iter().enumerate().map(|(group, &height)| {
                let left = group as f64 + 0.1 + place as f64 * width;
                Rectangle::new([(left, 0.0), (left + 0.9 * width, height)], series.colour().filled())
            }))?;
        }
        groups.iter().enumerate().try_for_each(|(group, name)| {
            let (x, y) = chart.backend_coord(&(group as f64 + 0.5, 0.0));
            area.draw_text(&printable(name), &TextStyle::from(FONT).pos(Pos::new(HPos::Center, VPos::Top)), (x, y + 8))
        })
    })
}

fn axes<'a, 'b>(
    area: &'a Area<'b>,
    [x, y]: [std::ops::Range<f64>; 2],
    labels: [&str; 2],
    x_ticks: usize,
) -> Drawn<Chart<'a, 'b>> {
    let mut chart =
        ChartBuilder::on(area).margin(16).x_label_area_size(48).y_label_area_size(68).build_cartesian_2d(x, y)?;
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(labels[0]).y_desc(labels[1]).label_style(FONT).x_labels(x_ticks).y_labels(11);
    mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).draw()?;
    Ok(chart)
}

/// Frames what `draw` draws, with a legend of `series`; `None` if they hold nothing.
fn svg<T>(series: &[Series<T>], height: u32, draw: impl FnOnce(&Area) -> Drawn) -> io::Result<Option<String>> {
    if series.iter().all(|series| series.values.is_empty()) {
        return Ok(None);
    }
    let mut text = String::new();
    let size = (CHART_WIDTH + LEGEND_WIDTH, height.max(LEGEND_STEP * (series.len() as u32 + 1)));
    let frame = |root: Area| {
        root.fill(&WHITE)?;
        let (chart, key) = root.split_horizontally(CHART_WIDTH);
        draw(&chart)?;
        legend(&key, series)?;
        root.present()
    };
    frame(SVGBackend::with_string(&mut text, size).into_drawing_area()).map_err(io::Error::other)?;
    Ok(Some(text))
}

fn legend<T>(area: &Area, series: &[Series<T>]) -> Drawn {
    let style = TextStyle::from(FONT).pos(Pos::new(HPos::Left, VPos::Center));
    series.iter().zip(1..).try_for_each(|(series, place)| {
        let (y, mut name) = (place * LEGEND_STEP as i32, printable(&series.name).into_owned());
        if let Some((end, _)) = name.char_indices().nth(LEGEND_CHARACTERS) {
            name.replace_range(end.., "…");
        }
        area.draw(&Rectangle::new([(4, y - 4), (30, y + 4)], series.colour().filled()))?;
        area.draw_text(&name, &style, (38, y))
    })
}

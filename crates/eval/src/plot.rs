use std::ops::Range;
use std::path::Path;

use bugsift_core::stored::write_atomically;
use bugsift_core::{Error, Result, terminal_text};
use plotters::prelude::*;

const FONT: (&str, u32) = ("sans-serif", 16);
const CHART_WIDTH: u32 = 640;
/// Okabe and Ito's palette, which readers with colour blindness can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// A chart of named lines.
#[derive(Clone, Debug)]
pub struct Plot {
    x_label: String,
    y_label: String,
    lines: Vec<(String, Vec<(f64, f64)>)>,
}

impl Plot {
    /// A chart with no lines yet.
    pub fn new(x_label: &str, y_label: &str) -> Self {
        Self {
            x_label: terminal_text(x_label).into(),
            y_label: terminal_text(y_label).into(),
            lines: Vec::new(),
        }
    }

    /// Adds a line through `points`, leaving out any that is not finite.
    #[must_use]
    pub fn line(mut self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite());
        self.lines.push((terminal_text(name).into(), points.collect()));
        self
    }

    /// The chart as an SVG document.
    pub fn to_svg(&self) -> Result<String> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(Error::other)?;
        Ok(svg)
    }

    /// Writes the chart as an SVG file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let svg = self.to_svg()?;
        write_atomically(path, |file| file.write_all(svg.as_bytes()))
    }

    fn draw(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let longest_name =
            self.lines.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let size = (
            CHART_WIDTH + 60 + 8 * longest_name.min(80) as u32,
            440.max(40 + 22 * self.lines.len() as u32),
        );
        let page = SVGBackend::with_string(svg, size).into_drawing_area();
        page.fill(&WHITE)?;
        let (left, legend) = page.split_horizontally(CHART_WIDTH);

        let points = || self.lines.iter().flat_map(|(_, points)| points);
        let mut chart = ChartBuilder::on(&left)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(60)
            .build_cartesian_2d(
                extent(points().map(|point| point.0), 0.0),
                extent(points().map(|point| point.1), 0.05),
            )?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .label_style(FONT)
            .x_label_formatter(&|x| format!("{}", *x as f32))
            .x_desc(&self.x_label)
            .y_desc(&self.y_label)
            .draw()?;

        for (number, (name, points)) in self.lines.iter().enumerate() {
            let style = COLOURS[number % COLOURS.len()].stroke_width(2);
            // Once the colours run out, they are used again with dashes.
            let (dash, gap) = if number < COLOURS.len() {
                (10_000, 0)
            } else {
                (6, 2 + 2 * (number / COLOURS.len()) as i32)
            };
            chart.draw_series(DashedLineSeries::new(points.iter().copied(), dash, gap, style))?;
            let y = 28 + 22 * number as i32;
            for stroke in DashedLineSeries::new([(0, y), (30, y)], dash, gap, style) {
                legend.draw(&stroke)?;
            }
            legend.draw_text(name, &FONT.into(), (38, y - 6))?;
        }
        page.present()
    }
}

/// The range of `values`, widened by a share of itself on each side.
fn extent(values: impl Iterator<Item = f64>, margin: f64) -> Range<f64> {
    match values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) {
        Some((low, high)) if low < high => {
            low - margin * (high - low)..high + margin * (high - low)
        }
        Some((only, _)) => only - 0.5..only + 0.5,
        None => 0.0..1.0,
    }
}

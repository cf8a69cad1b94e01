//! GeoTIFF of one band: its tags, and the place of each strip or tile.

use std::io::Cursor;

use kstep::{Error, Raster, Result};
use tiff::TiffError;
use tiff::decoder::{ChunkType, Decoder};
use tiff::tags::{ByteOrder, Tag};

use super::blocks::{Coding, Sample, damaged};
use super::position::Position;
use super::samples::{NoData, cell_count, too_large};
use crate::ReadOptions;
use crate::words::quoted;

const GDAL_METADATA: Tag = Tag::Unknown(42112);
/// The key that says whether coordinates name a cell's corner or its centre, and the value for the centre.
const PIXEL_IS_POINT: [u16; 4] = [1025, 0, 1, 2];
/// The bit of `NewSubfileType` that marks a mask.
const MASK: u32 = 4;

pub(super) fn read(
    file: &[u8],
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<(Raster, Position)> {
    let mut tags = Tags(Decoder::new(Cursor::new(file)).map_err(damaged)?);
    let (columns, rows) = tags.0.dimensions().map_err(damaged)?;
    let shape = [rows as usize, columns as usize];
    let values = values(file, &mut tags, shape, options)?;
    let position = tags.position(rows)?.unwrap_or_else(|| {
        notes.push(
            "the raster has no position, or is rotated or flipped, so results are placed at 0,0".into(),
        );
        Position::default()
    });
    if tags.text(GDAL_METADATA)?.is_some_and(|metadata| is_scaled(&metadata)) {
        notes.push(
            "the band's scale and offset are not applied; gdal_translate -unscale -ot Float64 applies them"
                .into(),
        );
    }
    tags.refuse_further_layers()?;
    Ok((Raster::new(shape[0], shape[1], values)?, position))
}

fn values(
    file: &[u8],
    tags: &mut Tags,
    [rows, columns]: [usize; 2],
    options: &ReadOptions,
) -> Result<Vec<f64>> {
    let coding = tags.coding()?;
    let (width, height) = tags.0.chunk_dimensions();
    let (width, height, places) = match tags.0.get_chunk_type() {
        ChunkType::Strip => (columns, rows.min(height as usize), [Tag::StripOffsets, Tag::StripByteCounts]),
        ChunkType::Tile => (width as usize, height as usize, [Tag::TileOffsets, Tag::TileByteCounts]),
    };
    let cells = cell_count(rows, columns, file.len() as f64 + 8.0 * width as f64 * height as f64, options)?;
    let [offsets, lengths] = places.map(|tag| tags.0.get_tag_u64_vec(tag).map_err(damaged));
    let (offsets, lengths, across) = (offsets?, lengths?, columns.div_ceil(width.max(1)));
    if width.min(height) == 0 || offsets.len().min(lengths.len()) != across * rows.div_ceil(height) {
        return Err(damaged("its strips or tiles do not cover it"));
    }
    let no_data = tags.no_data(coding.sample)?;
    let (mut values, mut block) = (Vec::new(), Vec::new());
    values.try_reserve_exact(cells).map_err(|_| too_large())?;
    for (index, (&offset, &length)) in offsets.iter().zip(&lengths).enumerate() {
        let (top, left) = (index / across * height, index % across * width);
        let (bottom, right) = (rows.min(top + height), columns.min(left + width));
        let span = usize::try_from(offset).ok().zip(usize::try_from(length).ok());
        let packed = span.and_then(|(offset, length)| file.get(offset..)?.get(..length));
        let packed = packed.ok_or_else(|| damaged("it is cut short"))?;
        if !packed.is_empty() {
            coding.unpack(packed, width, bottom - top, &mut block)?;
        }
        // GDAL leaves out a block that holds only the marker for no data, or else only zeros.
        values.resize(bottom * columns, if no_data.is_some() { f64::NAN } else { 0.0 });
        if !packed.is_empty() {
            for (row, bytes) in (top..bottom).zip(block.chunks_exact_mut(width * coding.sample.bytes())) {
                let cells = &mut values[row * columns..][left..right];
                coding.convert_row(bytes, cells, no_data.unwrap_or(NoData(f64::NAN)));
            }
        }
    }
    Ok(values)
}

fn is_scaled(metadata: &str) -> bool {
    [("role=\"scale\">", 1.0), ("role=\"offset\">", 0.0)].into_iter().any(|(item, neutral)| {
        let value = metadata.split_once(item).and_then(|(_, rest)| rest.split('<').next());
        value.is_some_and(|value| value.trim().parse() != Ok(neutral))
    })
}

struct Tags<'a>(Decoder<Cursor<&'a [u8]>>);

impl Tags<'_> {
    fn find<T>(
        &mut self,
        tag: Tag,
        convert: fn(tiff::decoder::ifd::Value) -> Result<T, TiffError>,
    ) -> Result<Option<T>> {
        self.0.find_tag(tag).and_then(|value| value.map(convert).transpose()).map_err(damaged)
    }

    fn number(&mut self, tag: Tag, default: u32) -> Result<u32> {
        Ok(self.0.find_tag_unsigned(tag).map_err(damaged)?.unwrap_or(default))
    }

    fn reals(&mut self, tag: Tag) -> Result<Vec<f64>> {
        Ok(self.find(tag, |value| value.into_f64_vec())?.unwrap_or_default())
    }

    fn text(&mut self, tag: Tag) -> Result<Option<String>> {
        self.find(tag, |value| value.into_string())
    }

    fn coding(&mut self) -> Result<Coding> {
        let bands = self.number(Tag::SamplesPerPixel, 1)?;
        if bands != 1 {
            return Err(Error::input(format!(
                "the GeoTIFF has {bands} bands; take one of them, with gdal_translate -b 1"
            )));
        } else if self.number(Tag::FillOrder, 1)? != 1 {
            return Err(damaged("its bits are in reverse order"));
        }
        let sample = Sample::new(self.number(Tag::SampleFormat, 1)?, self.number(Tag::BitsPerSample, 1)?)?;
        let is_big_endian = self.0.byte_order() == ByteOrder::BigEndian;
        Coding::new(sample, is_big_endian, self.number(Tag::Compression, 1)?, self.number(Tag::Predictor, 1)?)
    }

    fn no_data(&mut self, sample: Sample) -> Result<Option<NoData>> {
        let Some(text) = self.text(Tag::GdalNodata)? else { return Ok(None) };
        let unreadable =
            |_| damaged(format!("its no-data value {} is not a number", quoted(text.as_bytes())));
        let marker: f64 = text.trim().replace(',', ".").parse().map_err(unreadable)?;
        Ok(Some(NoData(if sample == Sample::Float32 { f64::from(marker as f32) } else { marker })))
    }

    fn position(&mut self, rows: u32) -> Result<Option<Position>> {
        let (scale, tie) = (self.reals(Tag::ModelPixelScaleTag)?, self.reals(Tag::ModelTiepointTag)?);
        let (x, top, width, height) =
            match (&scale[..], &tie[..], &self.reals(Tag::ModelTransformationTag)?[..]) {
                (&[width, height, ..], &[column, row, _, x, y, ..], _) => {
                    (x - column * width, y + row * height, width, height)
                }
                (_, _, &[width, 0.0, _, x, 0.0, down, _, y, ..]) => (x, y, width, -down),
                _ => return Ok(None),
            };
        let keys = self.find(Tag::GeoKeyDirectoryTag, |value| value.into_u16_vec())?.unwrap_or_default();
        let is_centre = keys.chunks(4).skip(1).any(|key| key == PIXEL_IS_POINT);
        let y = top - height * (f64::from(rows) - f64::from(u8::from(is_centre)));
        Ok(Position { x, y, is_centre, width, height }.checked().ok())
    }

    /// Overviews are harmless, but ignoring a mask or a second page would change the answer.
    fn refuse_further_layers(&mut self) -> Result<()> {
        while self.0.more_images() {
            self.0.next_image().map_err(damaged)?;
            match self.number(Tag::NewSubfileType, 0)? {
                kind if kind & MASK != 0 => {
                    return Err(Error::input(
                        "the GeoTIFF marks missing cells with a mask; give it a no-data value instead, with gdalwarp -dstnodata",
                    ));
                }
                kind if kind & 1 == 0 => {
                    return Err(Error::input("the TIFF holds several images; save one of them on its own"));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

//! Height images as files, at their full precision.

use std::io::Cursor;

use glam::UVec2;

use super::{HeightImage, HeightImageError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HeightFormat {
    Exr,
    Png,
    /// A square of little-endian 16-bit pixels, with no header.
    Raw,
}

impl From<png::DecodingError> for HeightImageError {
    fn from(error: png::DecodingError) -> Self {
        Self::File(format!("the PNG file cannot be read: {}", error.to_string().trim_end_matches('.')))
    }
}

impl From<exr::error::Error> for HeightImageError {
    fn from(error: exr::error::Error) -> Self {
        Self::File(format!("the EXR file cannot be read: {error}"))
    }
}

impl HeightFormat {
    pub fn of_extension(extension: &str) -> Result<Self, HeightImageError> {
        match extension.to_lowercase().as_str() {
            "exr" => Ok(Self::Exr),
            "png" => Ok(Self::Png),
            "r16" | "raw" => Ok(Self::Raw),
            _ => Err(HeightImageError::File("the file's name must end in .exr, .png, .r16 or .raw".into())),
        }
    }
}

fn from_16_bits(pixel: u16) -> f32 {
    f32::from(pixel) / f32::from(u16::MAX)
}

/// Its red channel, or else its first that is not alpha.
fn decode_exr(bytes: &[u8]) -> Result<HeightImage, HeightImageError> {
    use exr::prelude::{MetaData, ReadChannels, ReadLayers, read};
    let size_of = |size: exr::math::Vec2<usize>| UVec2::new(size.0 as u32, size.1 as u32);
    let headers = MetaData::read_from_buffered(bytes, false)?.headers;
    headers.iter().try_for_each(|header| HeightImage::check_size(size_of(header.layer_size)))?;
    let reader = read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    let layer = reader.all_attributes().non_parallel().from_buffered(Cursor::new(bytes))?.layer_data;
    let channel = layer.channel_data.list.iter().min_by_key(|it| (!it.name.eq("R"), it.name.eq("A")));
    let pixels = channel.map(|it| it.sample_data.values_as_f32().collect());
    HeightImage::new(size_of(layer.size), pixels.unwrap_or_default())
}

fn decode_png(bytes: &[u8]) -> Result<(HeightImage, bool), HeightImageError> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let size = UVec2::from(decoder.read_header_info()?.size());
    HeightImage::check_size(size)?;
    let mut reader = decoder.read_info()?;
    let mut raw = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut raw)?;
    let width = frame.bit_depth as usize / 8;
    // Repeating an 8-bit value gives its 16-bit one.
    let red = |pixel: &[u8]| from_16_bits(u16::from_be_bytes([pixel[0], pixel[width - 1]]));
    let pixels = raw.chunks(width * frame.color_type.samples()).map(red).collect();
    Ok((HeightImage::new(size, pixels)?, width == 1))
}

impl HeightImage {
    /// Of a colour image, the red channel. It also says whether the file has only 8 bits a channel.
    pub fn decode(bytes: &[u8], format: HeightFormat) -> Result<(Self, bool), HeightImageError> {
        match format {
            HeightFormat::Exr => Ok((decode_exr(bytes)?, false)),
            HeightFormat::Raw => {
                let side = (bytes.len() / 2).isqrt();
                if 2 * side * side != bytes.len() {
                    return Err(HeightImageError::NotSquare(bytes.len()));
                }
                let pixels = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).map(from_16_bits);
                Self::check_size(UVec2::splat(side as u32))?;
                Ok((Self::new(UVec2::splat(side as u32), pixels.collect())?, false))
            }
            HeightFormat::Png => decode_png(bytes),
        }
    }

    pub fn encode(&self, format: HeightFormat) -> Result<Vec<u8>, HeightImageError> {
        let (UVec2 { x: width, y: depth }, mut file) = (self.size, Cursor::new(Vec::new()));
        let quantize = |(&pixel, index): (&f32, u32)| {
            let steps = (pixel * f32::from(u16::MAX)).round();
            u16::try_from(steps as i64)
                .map_err(|_| HeightImageError::Clipped(index % width, index / width, pixel))
        };
        let quantized = || self.pixels.iter().zip(0..).map(quantize).collect::<Result<Vec<_>, _>>();
        match format {
            HeightFormat::Exr => {
                use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
                let pixel = |Vec2(x, z): Vec2<usize>| (self.pixels[z * width as usize + x],);
                let channels = SpecificChannels::build().with_channel("R").with_pixel_fn(pixel);
                let image = Image::from_channels((width as usize, depth as usize), channels);
                image.write().non_parallel().to_buffered(&mut file)?;
            }
            HeightFormat::Raw if width != depth => {
                return Err(HeightImageError::File(
                    "a raw file has no header, so its region must be square".into(),
                ));
            }
            HeightFormat::Raw => file.get_mut().extend(quantized()?.into_iter().flat_map(u16::to_le_bytes)),
            HeightFormat::Png => {
                let raw: Vec<u8> = quantized()?.into_iter().flat_map(u16::to_be_bytes).collect();
                let mut encoder = png::Encoder::new(&mut file, width, depth);
                encoder.set_depth(png::BitDepth::Sixteen);
                let written =
                    encoder.write_header().and_then(|mut it| it.write_image_data(&raw).and(it.finish()));
                written.map_err(|error| HeightImageError::File(error.to_string()))?;
            }
        }
        Ok(file.into_inner())
    }
}

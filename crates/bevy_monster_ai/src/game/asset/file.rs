//! The bytes of one file, kept up to date through the asset server.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use bevy_asset::{
    Asset, AssetLoader, AssetPath, AssetServer, AssetServerMode, Assets, AsyncReadExt, Handle, LoadContext, LoadState,
    io::Reader,
};
use bevy_platform::time::Instant;
use bevy_reflect::TypePath;
use bevy_tasks::{IoTaskPool, futures::now_or_never};
use monster_ron::MAX_BYTES;

/// The bytes, or why there are none.
type Content = Result<Arc<[u8]>, String>;

/// How often a file that belongs to another loader is read again, while the server watches for changes.
const POLLING: Duration = Duration::from_secs(1);

pub(super) struct Watched {
    path: AssetPath<'static>,
    way: Way,
    /// `None` until it has loaded or failed.
    pub content: Option<Content>,
}

/// A `.meta` file can give a level to another crate's loader, as the asset processor does. The server then neither loads it
/// for us nor fails, so such a file is read from its source.
enum Way {
    /// It waits for [`read_if_foreign`].
    Asking(Arc<OnceLock<Option<Content>>>),
    Foreign {
        read_at: Instant,
    },
    Ours(Handle<FileBytes>),
}

impl Watched {
    pub(super) fn new(path: AssetPath<'static>, server: &AssetServer) -> Self {
        Self { way: ask(&path, server), path, content: None }
    }

    /// Whether the content is new.
    pub(super) fn refresh(&mut self, server: &AssetServer, assets: &Assets<FileBytes>) -> bool {
        let Some(now) = self.look(server, assets) else { return false };
        let same = match (&self.content, &now) {
            (Some(Ok(before)), Ok(now)) => {
                Arc::ptr_eq(before, now) || matches!(self.way, Way::Foreign { .. }) && before == now
            }
            (Some(Err(before)), Err(now)) => before == now,
            _ => false,
        };
        self.content = Some(now);
        !same
    }

    fn look(&mut self, server: &AssetServer, assets: &Assets<FileBytes>) -> Option<Content> {
        match &self.way {
            Way::Asking(answer) => {
                let content = answer.get()?.clone();
                self.way = match content {
                    Some(_) => Way::Foreign { read_at: Instant::now() },
                    None => Way::Ours(server.load(self.path.clone())),
                };
                content
            }
            Way::Foreign { read_at } => {
                if server.watching_for_changes() && read_at.elapsed() >= POLLING {
                    self.way = ask(&self.path, server);
                }
                None
            }
            Way::Ours(handle) => match (server.load_state(handle), assets.get(handle)) {
                (LoadState::Failed(why), _) => Some(Err(why.to_string())),
                (LoadState::Loaded, Some(bytes)) => Some(Ok(bytes.0.clone())),
                _ if handle.path().is_none() => Some(Err("the asset server does not load from that path".into())),
                _ => None,
            },
        }
    }
}

fn ask(path: &AssetPath<'static>, server: &AssetServer) -> Way {
    let answer = Arc::new(OnceLock::new());
    let (slot, path, server) = (answer.clone(), path.clone(), server.clone());
    let task = async move {
        let content = read_if_foreign(&path, &server).await;
        slot.get_or_init(|| content);
    };
    IoTaskPool::get().spawn(task).detach();
    Way::Asking(answer)
}

/// `None` unless the file has a `.meta` that is not for our loader. The server itself judges a path that leaves its folder.
async fn read_if_foreign(path: &AssetPath<'_>, server: &AssetServer) -> Option<Content> {
    let source = server.get_source(path.source()).ok().filter(|_| !path.is_unapproved())?;
    let files = match server.mode() {
        AssetServerMode::Unprocessed => source.reader(),
        AssetServerMode::Processed => source.processed_reader().ok()?,
    };
    let meta = files.read_meta_bytes(path.path()).await.ok()?;
    if String::from_utf8_lossy(&meta).contains(FileLoader::type_path()) {
        return None;
    }
    Some(match files.read(path.path()).await {
        Ok(mut reader) => read_bytes(&mut *reader).await.map_err(|why| why.to_string()),
        Err(why) => Err(why.to_string()),
    })
}

async fn read_bytes(reader: &mut dyn Reader) -> std::io::Result<Arc<[u8]>> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough for the file to be refused.
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    Ok(bytes.into())
}

#[derive(Asset, TypePath)]
pub(super) struct FileBytes(Arc<[u8]>);

const EXTENSIONS: [&str; 11] = ["ron", "map", "tmx", "tsx", "tx", "tmj", "tsj", "tj", "json", "ldtk", "ldtkl"];

/// It is chosen by the type of the handle, and so leaves extensions to the game's loaders wherever it can.
#[derive(TypePath)]
pub(super) struct FileLoader {
    extensions: Vec<&'static str>,
}

impl FileLoader {
    /// The asset processor goes by extension alone, and ignores a file that no loader claims.
    pub(super) fn new(server: &AssetServer) -> Self {
        let is_free =
            |extension: &&str| matches!(now_or_never(server.get_asset_loader_with_extension(extension)), Some(Err(_)));
        let wanted = if server.mode() == AssetServerMode::Processed { &EXTENSIONS[..] } else { &[] };
        Self { extensions: wanted.iter().copied().filter(is_free).collect() }
    }
}

impl AssetLoader for FileLoader {
    type Asset = FileBytes;
    type Settings = ();
    type Error = std::io::Error;

    fn extensions(&self) -> &[&str] {
        &self.extensions
    }

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> std::io::Result<FileBytes> {
        read_bytes(reader).await.map(FileBytes)
    }
}

"""Which files an import means.

An import names a *module*, which the IR spells with slashes: `./cart`, `shop/orders/models`, `@acme/ui/button`.
Each family of languages has an *ecosystem*, which maps modules to files as its own tools do, from *manifests* such as
`tsconfig.json` or `go.mod`. Given `"paths": {"@/*": ["src/*"]}`, the module `@/cart` becomes the target `src/cart`,
and then the first that exists of `src/cart.ts`, `src/cart/index.ts` and so on.

Where no manifest decides, or the manifest is broken, a module is matched against the ends of the repository's paths.
"""

from .dependencies import Dependency, dependencies
from .index import Modules
from .manifests import Manifests, may_be_manifest

__all__ = ["Dependency", "Manifests", "Modules", "dependencies", "may_be_manifest"]

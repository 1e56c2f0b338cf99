import pytest

from hybridflow.codebase.files.roles import role_of

ROLES = {
    "source": """
        src/routes/vendor/payouts.js app/Http/Controllers/Vendor/Pay.php src/pages/admin/vendor/list.tsx
        src/api/vendor/payouts.ts app/(shop)/vendor/form.tsx app/vendor/orders/page.tsx src/vendor/vendor.service.ts
        vendor/models.py internal/vendor/store.go src/main/java/com/shop/vendor/Payout.java
        src/routes/third-party/callback.ts src/routes/public/lib/session.ts public/lib/db.php cmd/gen/main.go
        resources/js/bootstrap.js src/momentum.js src/create-bundle.ts src/price-min.py src/user.mapper.ts
        src/app/api/test/route.ts django/test/client.py src/latest_utils.py src/crypto/e2e/keys.ts
    """,
    "generated": """
        vendor/lib.py vendor/github.com/lib/pq/conn.go services/models/vendor/golang.org/x/net/url.go
        api/vendor/symfony/routing/Route.php src/pip/_vendor/requests/models.py src/vendor/chart.js
        third_party/re2/re2.go apps/pages/static/vendor/chart.js static/js/libs/chart.js shop/static/js/libs/chart.js
        shop/static/shop/select2-4.1.0/select2.js web/chart.min.js shop/static/js/bootstrap.js js/jquery.js
        js/moment-with-locales.js lib/user.mapper.dart proto/gen/user.go src/api/generated/client.ts
    """,
    "test": """
        internal/testutil/server.go pkg/testutils/db.go src/test-utils/render.tsx src/testUtils.ts app/test_helpers.py
        backend/test/setup.ts apps/web/e2e/login.ts src/test/java/Support.java src/users/users.e2e-spec.ts
    """,
    "template": "resources/views/vendor/mail/layout.blade.php templates/vendor/list.html",
    "migration": "vendor/migrations/0001_initial.py",
}


@pytest.mark.parametrize("role", ROLES)
def test_a_folders_name_counts_only_where_it_means_that(role):
    assert [path for path in ROLES[role].split() if role_of(path) != role] == []

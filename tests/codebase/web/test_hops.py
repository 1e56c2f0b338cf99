"""The hops that a call graph misses, and those that must not be made up."""

import pytest

from hybridflow.codebase.search.graph import Graph


@pytest.fixture
def graph_of(make_repo):
    def make(files):
        return Graph(make_repo(files, git=False).codebase()).hops

    return make


def unit(graph, path, name):
    return next(found for found in graph.units[path].all[1:] if found.qualified == name)


def hops(graph, path, name):
    return [(hop.kind, hop.target.qualified) for hop in graph.out(unit(graph, path, name))]


def callers(graph, path, name):
    return [hop.source.qualified for hop in graph.into(unit(graph, path, name))]


def test_a_request_leads_to_the_route_of_its_url_and_method(graph_of):
    graph = graph_of(
        {
            "server/orders.py": """
                @app.post("/api/orders/<id>/pay")
                def pay(id): ...

                @app.get("/api/orders/<id>/pay")
                def form(id): ...

                @app.post("/api/orders/<id>/ship")
                def ship(id): ...
            """,
            "web/orders.js": """
                const urls = {
                  ship: (id) => `${base}/orders/${id}/ship`,
                };
                export function checkOut(id) {
                  return http.post(`orders/${id}/pay`);
                }
                export function send(id) {
                  return http.post(urls.ship(id));
                }
                export function elsewhere(id) {
                  fetch(`https://bank.example/orders/${id}/pay`, {method: "POST"});
                  http.post("/refunds/new");
                }
            """,
        }
    )
    assert hops(graph, "web/orders.js", "checkOut") == [("request", "pay")]
    assert ("request", "ship") in hops(graph, "web/orders.js", "send")
    assert hops(graph, "web/orders.js", "elsewhere") == []
    assert list(graph.loose_ends(unit(graph, "web/orders.js", "elsewhere"))) == [(12, "POST /refunds/new")]
    assert callers(graph, "server/orders.py", "pay") == ["checkOut"]


def test_remote_procedures_lead_to_their_servers(graph_of):
    graph = graph_of(
        {
            "proto/notes.proto": "service Notes {\n  rpc PinNote(Pin) returns (Note);\n}\n",
            "server/notes.go": "package server\n\ntype NoteService struct{}\n\nfunc (s *NoteService) PinNote() {\n}\n",
            "server/routers/tags.ts": """
                export const tagsRouter = router({
                  rename: procedure
                    .mutation(async ({ input }) => {
                      return input;
                    }),
                });
            """,
            "web/notes.ts": """
                export function pin() {
                  noteClient.pinNote({});
                  api.tags.rename.useMutation();
                }
            """,
        }
    )
    assert hops(graph, "web/notes.ts", "pin") == [
        ("procedure", "NoteService.PinNote"),
        ("procedure", "tagsRouter.rename"),
    ]


def test_tasks_signals_threads_and_templates(graph_of):
    graph = graph_of(
        {
            "shop/tasks.py": "@shared_task\ndef print_label(order): ...\n\ndef sweep(): ...\n",
            "shop/signals.py": """
                @receiver(order_paid)
                def thank(order): ...

                @receiver(post_save, sender=Receipt)
                def archive(instance): ...

                @receiver(order_lost)
                def mourn(order): ...
            """,
            "shop/views.py": """
                from shop.tasks import print_label, sweep

                def pay(request, order):
                    print_label.delay(order)
                    order_paid.send(sender=None, order=order)
                    Receipt.objects.create(order=order)
                    Thread(target=sweep).start()
                    return render(request, "shop/paid.html")
            """,
            "templates/shop/paid.html": "<p>Paid</p>\n",
        }
    )
    assert hops(graph, "shop/views.py", "pay") == [
        ("task", "print_label"),
        ("event", "thank"),
        ("event", "archive"),
        ("background", "sweep"),
        ("template", "paid"),
    ]
    assert callers(graph, "shop/signals.py", "archive") == ["pay"]
    assert [effect.kind for effect in graph.ends.effects(unit(graph, "shop/views.py", "pay"))] == ["database"]
    assert graph.ends.entry(unit(graph, "shop/tasks.py", "print_label")).text == "a background task"


def test_a_queued_job_runs_only_its_own_case_and_is_no_event(graph_of):
    graph = graph_of(
        {
            "src/orders.ts": """
                export class Orders {
                  pay() {
                    this.mailQueue.add(Jobs.ORDER_PAID, {});
                  }
                }
            """,
            "src/worker.ts": """
                function receipt() {}
                function reminder() {}
                @Processor(Queues.MAIL_QUEUE)
                export class MailWorker {
                  process(job) {
                    switch (job.name) {
                      case Jobs.ORDER_PAID:
                        return receipt();
                      case Jobs.ORDER_LATE:
                        return reminder();
                    }
                  }
                }
                export class Audit {
                  @OnEvent(Events.ORDER_PAID)
                  note() {}
                }
            """,
        }
    )
    (queued,) = graph.out(unit(graph, "src/orders.ts", "Orders.pay"))
    assert (queued.kind, queued.target.qualified) == ("queue", "MailWorker.process")
    assert [hop.target.name for hop in graph.out(queued.target) if hop.may_follow(queued)] == ["receipt"]


def test_facades_jobs_and_typed_listeners(graph_of):
    graph = graph_of(
        {
            "composer.json": {"autoload": {"psr-4": {"App\\": "app/"}}},
            "app/Audit.php": """
                <?php
                namespace App;
                use Illuminate\\Support\\Facades\\Facade;
                class Audit extends Facade {
                    protected static function getFacadeAccessor() { return 'audit'; }
                }
            """,
            "app/AppProvider.php": "<?php\nnamespace App;\nclass AppProvider {\n public $singletons = ['audit' => Trail::class];\n}\n",
            "app/Trail.php": "<?php\nnamespace App;\nclass Trail {\n public function add() {}\n}\n",
            "app/ReceiptJob.php": "<?php\nnamespace App;\nclass ReceiptJob {\n public function handle() {}\n}\n",
            "app/Listeners/Thank.php": "<?php\nclass Thank {\n public function handle(OrderPaid $event) {}\n}\n",
            "app/Orders.php": """
                <?php
                namespace App;
                class Orders {
                    public function pay() {
                        Audit::add();
                        dispatch(new ReceiptJob());
                        event(new OrderPaid());
                    }
                }
            """,
        }
    )
    assert hops(graph, "app/Orders.php", "Orders.pay") == [
        ("facade", "Trail.add"),
        ("job", "ReceiptJob.handle"),
        ("event", "Thank.handle"),
    ]
    assert callers(graph, "app/ReceiptJob.php", "ReceiptJob.handle") == ["Orders.pay"]


def test_a_channel_leads_to_the_goroutine_that_was_started_with_it(graph_of):
    graph = graph_of(
        {
            "go.mod": "module example.test/shop\n",
            "pool/pool.go": """
                package pool

                type Pool struct {
                    jobs chan int
                }

                func (p *Pool) Push(job int) {
                    p.jobs <- job
                }

                func (p *Pool) Start() {
                    go work(p.jobs)
                }

                func work(jobs chan int) {
                }
            """,
        }
    )
    assert hops(graph, "pool/pool.go", "Pool.Push") == [("channel", "work")]
    assert hops(graph, "pool/pool.go", "Pool.Start") == [("background", "work")]


def test_a_common_name_on_an_unknown_object_leads_nowhere(graph_of):
    graph = graph_of(
        {
            "shop/cart.py": "class Cart:\n    def add(self): ...\n    def apply_coupon(self): ...\n",
            "shop/views.py": "def view(seen, thing):\n    seen.add()\n    thing.apply_coupon()\n",
        }
    )
    assert hops(graph, "shop/views.py", "view") == [("namesake", "Cart.apply_coupon")]


def test_a_page_leads_to_the_function_in_its_attribute(graph_of):
    graph = graph_of(
        {
            "templates/order.html": '<button onclick="payOrder({{ order.id }})">Pay</button>\n<p>shipOrder()</p>\n',
            "static/order.js": "function payOrder(id) {\n  go(id);\n}\nfunction shipOrder(id) {\n  go(id);\n}\n",
        }
    )
    [hop] = graph.into(unit(graph, "static/order.js", "payOrder"))
    assert (hop.source.path, hop.via) == ("templates/order.html", "onclick")
    assert callers(graph, "static/order.js", "shipOrder") == []


def test_a_save_leads_to_the_observer_of_its_model(graph_of):
    observer = "export class {0}Subscriber {{\n  afterUpdate(event) {{\n    tell(event);\n  }}\n}}\n"
    graph = graph_of(
        {
            "src/pay.ts": "export async function pay(order: Order) {\n  await orderRepository.save(order);\n}\n",
            "src/OrderSubscriber.ts": observer.format("Order"),
            "src/UserSubscriber.ts": observer.format("User"),
        }
    )
    assert callers(graph, "src/OrderSubscriber.ts", "OrderSubscriber.afterUpdate") == ["pay"]
    assert hops(graph, "src/pay.ts", "pay") == [("event", "OrderSubscriber.afterUpdate")]


def test_a_guard_and_an_action_are_run_by_their_libraries(graph_of):
    graph = graph_of(
        {
            "src/guard.ts": "export class OwnerGuard {\n  canActivate(context) {\n    return true;\n  }\n}\n",
            "src/orders.ts": """
                import { OwnerGuard } from "./guard";
                export class Orders {
                  @UseGuards(OwnerGuard)
                  remove(id) {
                    drop(id);
                  }
                }
            """,
            "app/Ship.php": "<?php\nnamespace App;\nclass Ship {\n use AsAction;\n function handle() {\n  go();\n }\n}\n",
            "app/Pay.php": "<?php\nnamespace App;\nclass Pay {\n function now() {\n  Ship::run();\n }\n}\n",
        }
    )
    assert hops(graph, "src/orders.ts", "Orders.remove") == [("class", "OwnerGuard.canActivate")]
    assert hops(graph, "app/Pay.php", "Pay.now") == [("call", "Ship.handle")]


def test_a_queue_is_known_by_its_name_and_a_signal_under_another(graph_of):
    graph = graph_of(
        {
            "shop/signals.py": "order_paid = signal('paid')\n",
            "shop/pay.py": """
                from shop.signals import order_paid

                def pay(order, mail_q):
                    mail_q.put(order)
                    order_paid.send(order)
            """,
            "shop/work.py": """
                from shop.signals import order_paid as paid

                def post(mail_q):
                    send(mail_q.get())

                def ship(parcel_q):
                    send(parcel_q.get())

                def count(order): ...

                paid.connect(count)
            """,
        }
    )
    assert callers(graph, "shop/work.py", "post") == ["pay"]
    assert hops(graph, "shop/pay.py", "pay") == [("channel", "post"), ("event", "count")]


def test_a_servers_request_to_another_api_is_not_taken_for_its_own_route(graph_of):
    graph = graph_of(
        {
            "server/films.py": '@app.get("/films/<id>")\ndef film(id): ...\n',
            "server/catalogue.js": 'export function lookUp() {\n  return axios.get("/films/lookup");\n}\n',
        }
    )
    assert hops(graph, "server/catalogue.js", "lookUp") == []


def test_reading_a_responses_header_is_no_request(graph_of):
    code = """
        import requests

        def size(response: requests.Response):
            return response.headers.get("Content-Length")

        def load(session: requests.Session):
            return session.get("https://example.com")
    """
    graph = graph_of({"a.py": code})
    effects = {name: graph.ends.effects(unit(graph, "a.py", name)) for name in ("size", "load")}
    assert {name: [effect.kind for effect in own] for name, own in effects.items()} == {"size": [], "load": ["http"]}

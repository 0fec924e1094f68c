import pytest


@pytest.fixture
def flows(project):
    folder = project / ".iris" / "flows"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def shop(site):
    """A page whose order is placed by a request that a test can break."""
    site.route("/api/orders", '{"message": "Order 48213 placed"}')
    return site.page(
        """<h1>Shop</h1><label>Email <input></label><label>Password <input type=password></label>
        <button onclick="order()">Place order</button><p role=status></p>
        <script>async function order() {
          const body = [...document.querySelectorAll('input')].map((field) => field.value).join();
          const reply = await fetch('/api/orders', {method: 'POST', body});
          document.querySelector('p').textContent = (await reply.json()).message;
        }</script>""",
        "/shop",
    )

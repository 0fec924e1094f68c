const $ = (selector) => document.querySelector(selector);
const cart = new Map();
const coupons = {};
let toastTimer;

function post(path, content) {
  const headers = { "Content-Type": "application/json" };
  return fetch(path, { method: "POST", headers, body: JSON.stringify(content) });
}

function toast(text) {
  $("#toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").textContent = ""), 2500);
}

function showCart() {
  const lines = [...cart].map(([name, { count, price }]) => {
    const line = document.createElement("li");
    line.textContent = `${count} × ${name}, $${count * price}`;
    return line;
  });
  const total = [...cart.values()].reduce((sum, { count, price }) => sum + count * price, 0);
  $("#lines").replaceChildren(...lines);
  $("#total").textContent = `$${total}`;
  $("#empty").hidden = cart.size > 0;
  $("#order").disabled = cart.size === 0;
}

$("#sign-in").addEventListener("submit", async (event) => {
  event.preventDefault();
  const response = await post("/api/session", { email: $("#email").value });
  const { email, error } = await response.json();
  if (error) return toast(error);
  $("#account").textContent = `Signed in as ${email}`;
  $("#account").hidden = false;
  $("#sign-in").hidden = true;
});

for (const card of document.querySelectorAll(".card")) {
  card.querySelector(".add").addEventListener("click", () => {
    const name = card.querySelector("h2").textContent;
    const count = (cart.get(name)?.count ?? 0) + 1;
    cart.set(name, { count, price: Number(card.dataset.price) });
    showCart();
  });
}

// The faults below are what the tour shows. "Gift wrap" has no handler at all.
$("#coupon-form").addEventListener("submit", (event) => {
  event.preventDefault();
  toast(`${coupons[$("#coupon").value].percent}% off`);
});

$("#order").addEventListener("click", async () => {
  await post("/api/orders", { lines: [...cart] });
  toast("Order placed. Thank you!");
});

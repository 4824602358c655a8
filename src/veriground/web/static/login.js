// The form for the server's token. It lies over the page, so nothing on the page is lost.

const [dialog, input, fault] = ["login", "token", "login-fault"].map((id) => document.getElementById(id));
let signedIn = null;
let finish = null;

/** Resolves once the server has taken a token, and has set its cookie. */
export function signIn() {
  if (!dialog.open) dialog.showModal();
  return (signedIn ??= new Promise((resolve) => (finish = resolve)));
}

async function faultOf(token) {
  const headers = { Authorization: `Bearer ${token.replace(/[^!-~]/g, " ? ")}` }; // Headers and tokens are ASCII.
  const response = await fetch("/v1/about", { headers }).catch(() => null);
  if (response?.status === 401) return "That token is wrong.";
  return response?.ok ? "" : "The server does not answer. Is veriground serve still running?";
}

dialog.onclose = () => signedIn && signIn(); // Escape cannot get round it.
dialog.onsubmit = async (event) => {
  event.preventDefault();
  fault.textContent = await faultOf(input.value.trim());
  if (fault.textContent) return input.select();
  [signedIn, input.value] = [null, ""];
  dialog.close();
  finish();
};

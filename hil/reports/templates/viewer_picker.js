// The viewer's own page shows one game at a time, and gives it the keyboard.
const players = [...document.querySelectorAll(".player")];
const buttons = [...document.querySelectorAll(".picker button")];
const focusShown = () => players.find((player) => !player.hidden)?.focus({ preventScroll: true });

buttons.forEach((button, chosen) => {
  button.addEventListener("click", () => {
    players.forEach((player, index) => (player.hidden = index !== chosen));
    buttons.forEach((other) => other.setAttribute("aria-pressed", other === button));
    focusShown();
  });
});
document.querySelector(".picker [aria-pressed=true]")?.scrollIntoView({ block: "nearest", inline: "center" });
document.addEventListener("click", () => document.activeElement === document.body && focusShown());
focusShown();

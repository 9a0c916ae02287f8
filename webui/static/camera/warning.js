// The token stays after the #, where no request carries it.
document.querySelector("#go").hash = location.hash;

"""Signing in and out, and setting a password from a link."""

import re
from collections.abc import Callable
from typing import TypeVar

from flask import (
    Blueprint,
    Response,
    current_app,
    flash,
    make_response,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue

from inspections.people import Person
from server.accounts import passes, passwords, people
from server.accounts.passes import Purpose
from server.base.errors import UserError
from server.base.web import current_agency

View = TypeVar("View", bound=Callable[..., ResponseReturnValue])
_open_views: set[object] = set()
# Room for the largest file that can be imported, and the form around it.
LARGEST_UPLOAD = 51 * 1024 * 1024
_OWN_PATH = re.compile(r"/(?:\w[\w/?=&%.+-]*)?", re.ASCII)

pages = Blueprint("accounts", __name__)


def open_to_all(view: View) -> View:
    """Marks a page that needs no sign-in."""
    _open_views.add(view)
    return view


def signed_in() -> Person | None:
    if "siltwatch.person" not in request.environ:
        secret = session.get("pass")
        found = passes.holder_of(current_agency(), secret, Purpose.SIGN_IN) if secret else None
        request.environ["siltwatch.person"] = found
    person: Person | None = request.environ["siltwatch.person"]
    return person


def viewer() -> Person:
    person = signed_in()
    if person is None:
        raise UserError("Sign in first.", "unauthorized")
    return person


def supervisor() -> Person:
    if not viewer().is_supervisor:
        raise UserError("Only a supervisor can do that.", "forbidden")
    return viewer()


def guard() -> Response | None:
    """Every page needs a sign-in unless it is marked as open, and every form its CSRF token."""
    view = current_app.view_functions[request.endpoint or ""]
    if request.endpoint != "office.static" and view not in _open_views and signed_in() is None:
        back = request.full_path.rstrip("?") if request.method == "GET" else "/"
        target = url_for("office.accounts.sign_in", next=None if back == "/" else back)
        return make_response(redirect(target))
    if signed_in() and request.mimetype == "multipart/form-data":
        request.max_content_length = LARGEST_UPLOAD
    current_app.extensions["csrf"].protect()
    return None


@pages.route("/sign-in", methods=["GET", "POST"])
@open_to_all
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("office/sign_in.html")
    email, password = request.form.get("email", ""), request.form.get("password", "")
    try:
        person = passwords.check_password(
            current_agency(), email, password, request.remote_addr or ""
        )
    except UserError as error:
        return render_template("office/sign_in.html", error=error, email=email), error.status
    begin_session(person)
    target = request.args.get("next", "")
    return redirect(target if _OWN_PATH.fullmatch(target) else "/", 303)


@pages.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    passes.end_pass(current_agency(), session.pop("pass"))
    return redirect(url_for(".sign_in"), 303)


@pages.route("/set-password/<secret>", methods=["GET", "POST"])
@open_to_all
def set_password(secret: str) -> ResponseReturnValue:
    agency = current_agency()
    person = passes.holder_of(agency, secret, Purpose.SET_PASSWORD)
    if person is None:
        raise UserError("This link has been used or has expired. Ask for a new one.", "not_found")
    # Whoever invited a person chose the name, so its owner confirms it before their first record.
    is_new = not passwords.has_password(agency, person)
    page = {"person": person, "is_new": is_new, "shortest": passwords.SHORTEST_PASSWORD}
    if request.method != "POST":
        return render_template("office/set_password.html", **page)
    try:
        if is_new:
            people.rename(agency, person.email, request.form.get("name", person.name))
        passwords.set_password(agency, person, request.form.get("password", ""))
    except UserError as error:
        return render_template("office/set_password.html", error=error, **page), error.status
    begin_session(person)
    flash("Your password is set.")
    return redirect("/", 303)


def begin_session(person: Person) -> None:
    session.clear()
    session["pass"] = passes.issue_pass(current_agency(), person, Purpose.SIGN_IN)

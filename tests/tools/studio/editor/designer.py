"""What a designer does at the editor."""


class Designer:
    """Someone at the editor. Each action returns once the page has shown its result."""

    def __init__(self, page, folder):
        self.page = page
        self.folder = folder

    def settle(self):
        self.until("() => document.querySelector('.editor')?.ariaBusy === 'false'")

    def until(self, condition, argument=None):
        self.page.wait_for_function(condition, arg=argument, polling=10)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def type(self, text, key="Enter"):
        self.page.keyboard.insert_text(text)
        self.press(key)

    def click(self, selector):
        self.page.click(selector)
        self.settle()

    def create(self, kind, name):
        self.press("n")
        self.page.select_option("dialog select", kind)
        self.type(name)
        self.page.wait_for_selector("dialog", state="detached")

    def add(self, search, *values, key="a"):
        """Add from the palette, and fill in each field that the cursor is put in."""
        self.press(key)
        self.type(search)
        for value in values:
            self.type(value)

    def add_by_button(self, slot, *values):
        self.click(f'.edit-chip.is-slot:text-is("+ {slot}")')
        for value in values:
            self.type(value)

    def box(self, key):
        return self.page.locator(f'.edit-form textarea[aria-label="{key}"]')

    def fill(self, **values):
        for name, text in values.items():
            key = name.rstrip("_")
            if not self.box(key).count():
                self.click(f'.edit-chip:text-is("+ {key}")')
            self.box(key).fill(text)
            self.press("Enter")

    def add_key(self, mapping, key, value):
        if not self.box(f"New key in {mapping}").count():
            self.click(f'.edit-chip:text-is("+ {mapping}")')
        self.box(f"New key in {mapping}").focus()
        self.type(key, "Tab")
        self.type(value)

    def row(self, words):
        return self.page.locator(".edit-row", has=self.page.locator(".label", has_text=words)).first

    def select(self, words):
        self.row(words).click()
        self.settle()

    @property
    def selected(self):
        return self.page.text_content(".edit-row[aria-current] .label")

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8", newline="")

"""Recording a world, and the page that plays a recording back."""

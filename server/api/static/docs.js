const root = document.getElementById("docs");

// Without `validatorUrl: null` the page would send the document to an outside service.
SwaggerUIBundle({ domNode: root, url: root.dataset.spec, validatorUrl: null });
